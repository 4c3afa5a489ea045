import { bytesToHex } from '@noble/hashes/utils.js';
import { Refusal } from '../../http/errors.ts';
import { word } from '../../http/fields.ts';
import { decodeXmlLeniently } from '../../xml/decode.ts';
import { isBurp, readBurp } from './readers/burp.ts';
import { isNessus, readNessus } from './readers/nessus.ts';
import { readNmap } from './readers/nmap.ts';
import { isNuclei, readNuclei } from './readers/nuclei.ts';
import { isOpenvas, readOpenvas } from './readers/openvas.ts';
import { isZap, readZap } from './readers/zap.ts';
import type { Report } from './report.ts';

/** Detection looks no further into a file than this. */
const HEAD_CHARACTERS = 64 * 1024;

/** How gzip, zip, bzip2, xz, zstd and 7z files begin, in hex. */
const COMPRESSED = /^(1f8b|504b0304|425a683|fd377a58|28b52ffd|377abcaf)/;

interface Format {
  recognises(head: string): boolean;
  read(text: string): Promise<Report>;
}

const formats = {
  nuclei: { recognises: isNuclei, read: readNuclei },
  nessus: { recognises: isNessus, read: readNessus },
  burp: { recognises: isBurp, read: readBurp },
  zap: { recognises: isZap, read: readZap },
  openvas: { recognises: isOpenvas, read: readOpenvas },
  nmap: { recognises: (head) => /^<.*<nmaprun[\s>/]|^<nmaprun[\s>/]/s.test(head), read: readNmap },
} satisfies Record<string, Format>;

type FormatName = keyof typeof formats;

const formatNames = Object.keys(formats) as FormatName[];

export const formatName = word(formatNames);

function detectFormat(head: string): FormatName {
  const detected = formatNames.find((name) => formats[name].recognises(head));
  if (detected) return detected;
  const isNmapText = /^(# Nmap |Starting Nmap |Nmap scan report for |Host: .*\t(Status|Ports): )/m.test(head);
  const advice = isNmapText
    ? "it is nmap's text or grepable output. Run nmap with -oX and import that file"
    : `the known formats are ${formatNames.join(', ')}`;
  throw new Refusal('invalid', `The report's format is not recognised: ${advice}`);
}

/** Reads a report in the stated format, or else in the one that its content shows. */
export async function readReport(
  bytes: Uint8Array,
  stated: FormatName | undefined,
): Promise<{ format: FormatName; report: Report }> {
  if (COMPRESSED.test(bytesToHex(bytes.subarray(0, 4))))
    throw new Refusal('invalid', 'The report is compressed; unpack it and import the file inside');
  const text = decodeXmlLeniently(bytes);
  const head = text.trimStart().slice(0, HEAD_CHARACTERS);
  if (head === '') throw new Refusal('invalid', 'The report is empty');
  const format = stated ?? detectFormat(head);
  return { format, report: await formats[format].read(text) };
}
