import { Refusal } from '../../../core/refusal.ts';
import type { TextWindow } from '../../../formats/text/window.ts';
import { type StartTag, XmlRecords } from '../../../formats/xml/records.ts';
import { Warnings } from '../scanner-report.ts';

/** Undefined when missing or blank. */
export function attribute(element: StartTag | undefined, name: string): string | undefined {
  return element?.attributes.get(name)?.trim() || undefined;
}

/** Opens the XML that nmap and masscan share: finished, interrupted, or several runs appended to one file. */
export async function openRun(window: TextWindow, otherwise: string): Promise<XmlRecords> {
  if (!window.text.trimStart().startsWith('<')) throw new Refusal('invalid', otherwise);
  const records = await XmlRecords.open(window, { cutOff: true, forbiddenCharacters: true, appended: true });
  if (records.root.name !== 'nmaprun') throw new Refusal('invalid', otherwise);
  return records;
}

/** Kept apart from other warnings, so that their limit never hides that a report is partial. */
export function cutWarnings({ cutLines }: XmlRecords): string[] {
  const cuts = new Warnings();
  for (const line of cutLines)
    cuts.add(line, 'the report is cut short, as by an interrupted scan; only complete hosts were read');
  return cuts.list();
}
