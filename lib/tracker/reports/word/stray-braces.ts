import { faultyTag } from './faults.ts';
import { CONTEXT } from './tags.ts';
import type { Template } from './template.ts';
import { textIn } from './tree.ts';

/** Such as `{client}}` or `{ {client} }`, which would print as typed. */
const NEAR_TAG = /(?<!\{)\{(?:\s{1,3}\{)?\s{0,3}[#^/]?[a-z][\w.\s|=,/-]{0,80}\}\s{0,3}\}/i;

/** For an upload alone, so that a stored template with such text keeps working. */
export function refuseStrayBraces({ stories }: Template): void {
  for (const { xml, place } of stories)
    for (const text of xml.split('</w:p>').map(textIn)) {
      const found = NEAR_TAG.exec(text);
      if (!found) continue;
      const { 0: typed, index } = found;
      const around = text.slice(Math.max(0, index - CONTEXT), index + typed.length + CONTEXT);
      throw faultyTag({ typed, place, around }, 'the broken tag %', 'start it with {{ and end it with }}');
    }
}
