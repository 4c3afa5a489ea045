import { Content, type Rereadable } from '../../../core/content.ts';
import { Refusal } from '../../../core/refusal.ts';
import { word } from '../../../formats/input/fields.ts';
import type { ScannerReport } from '../scanner-report.ts';
import { isBurp, readBurp } from './burp.ts';
import { canonicalReport } from './canonical.ts';
import { isHttpx, readHttpx } from './httpx.ts';
import { isMasscan, readMasscan } from './masscan.ts';
import type { ReportMemory } from './memory.ts';
import { isNaabu, readNaabu } from './naabu.ts';
import { isNessus, readNessus } from './nessus/index.ts';
import { readNmap } from './nmap.ts';
import { isNuclei, readNuclei } from './nuclei.ts';
import { isOpenvas, readOpenvas } from './openvas/index.ts';
import { describeText, NMAP_TEXT } from './other-files.ts';
import { type Reading, startReading } from './reading.ts';
import { reportText } from './report-text.ts';
import { rootName } from './results/xml.ts';
import { isSubfinder, readSubfinder } from './subfinder.ts';
import { isZap, readZap } from './zap.ts';

interface Format {
  recognises(head: string): boolean;
  read(reading: Reading): Promise<ScannerReport>;
}

/** The first that recognises a file reads it. masscan comes before nmap, because its XML has the same root. */
const formats = {
  masscan: { recognises: isMasscan, read: readMasscan },
  nmap: { recognises: (head) => rootName(head) === 'nmaprun', read: readNmap },
  naabu: { recognises: isNaabu, read: readNaabu },
  subfinder: { recognises: isSubfinder, read: readSubfinder },
  httpx: { recognises: isHttpx, read: readHttpx },
  nuclei: { recognises: isNuclei, read: readNuclei },
  nessus: { recognises: isNessus, read: readNessus },
  burp: { recognises: isBurp, read: readBurp },
  zap: { recognises: isZap, read: readZap },
  openvas: { recognises: isOpenvas, read: readOpenvas },
} satisfies Record<string, Format>;

type FormatName = keyof typeof formats;

/** These write nothing when they find nothing. */
const SILENT_WHEN_CLEAN: FormatName[] = ['nuclei', 'naabu', 'httpx', 'subfinder', 'masscan'];
const ALSO_CSV: FormatName[] = ['nessus', 'openvas'];

export const formatNames = Object.keys(formats) as FormatName[];

export const formatName = word(formatNames);

export function recognisedFormat(head: string): FormatName | undefined {
  return formatNames.find((name) => formats[name].recognises(head));
}

function notRecognised(text: string): Refusal {
  return new Refusal('invalid', `The report's format is not recognised. ${describeText(text)}`);
}

function readEmpty(stated: FormatName | undefined): { format: FormatName; report: ScannerReport } {
  if (stated && SILENT_WHEN_CLEAN.includes(stated))
    return { format: stated, report: { hosts: [], warnings: [] } };
  const advice = stated
    ? ''
    : `. If it is a run that found nothing, state its format: ${SILENT_WHEN_CLEAN.join(', ')}`;
  throw new Refusal('invalid', `The report is empty${advice}`);
}

/** A scan may find nothing, but a file whose every record was skipped is a mistake. */
function requireReadable(
  format: FormatName,
  { hosts, probed, subdomains, findings, warnings }: ScannerReport,
): void {
  // The vulnerability readers also skip on purpose, so they do their own check.
  if (findings || hosts.length > 0 || probed?.length || subdomains?.length) return;
  const skipped = warnings.find((warning) => /^Line \d+: skipped/.test(warning));
  if (skipped) throw new Refusal('invalid', `Nothing in the report can be read as ${format}. ${skipped}`);
}

/** Reads a report in the stated format, or else in the one that its content shows. */
export async function readReport(
  file: Uint8Array | Rereadable,
  stated: FormatName | undefined,
  charset?: string,
  memory?: ReportMemory,
): Promise<{ format: FormatName; report: ScannerReport }> {
  const text = await reportText(file instanceof Uint8Array ? Content.of(file) : file, charset);
  const { written, ...reading } = await startReading(text.pieces(), memory);
  const { head, window } = reading;
  try {
    if (head === '' && !NMAP_TEXT.test(written)) return readEmpty(stated);
    const format = stated ?? recognisedFormat(head);
    if (!format) throw notRecognised(written);
    const replaced = await text.replacedBytes();
    // A spreadsheet saved it in a code page, so every letter beyond ASCII would be lost.
    if (replaced && ALSO_CSV.includes(format) && !head.startsWith('<'))
      throw new Refusal('invalid', `The CSV cannot be read. ${replaced} ("CSV UTF-8" in Excel)`);
    const reader: Format = formats[format];
    const report = await canonicalReport(await reader.read(reading));
    requireReadable(format, report);
    if (replaced) report.warnings.push(`${replaced} if letters are missing. Invalid bytes became \uFFFD`);
    return { format, report };
  } finally {
    await window.close();
  }
}
