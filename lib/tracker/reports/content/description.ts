import { withoutSecrets } from '../../findings/printing/mask.ts';
import { recurrences } from '../../findings/printing/recurrences.ts';
import { Reading } from '../text/reading.ts';
import { findSecrets } from '../text/secrets.ts';
import { masked } from './masked.ts';

/** With the backslash that escapes it in Markdown. */
const CHARACTER = /\\[!-/:-@[-`{-~]|./gs;

/** Teams keep the credentials that they were given here, so passwords in sentences and tables are masked too. */
export function maskedDescription(description: string | null): string | null {
  const source = masked(description);
  if (!source) return source;
  // They are found in the text as it reads, and then looked up in its Markdown.
  const reading = new Reading(source, 'markdown');
  const secrets = findSecrets(reading.text, true, (at) => reading.isCode(at));
  const starts = Array.from(source.matchAll(CHARACTER), ({ index }) => index);
  const unescaped = source.replace(CHARACTER, (written) => written.slice(-1));
  const offset = reading.text.length + 1;
  const inSource = recurrences(`${reading.text}\n${unescaped}`, secrets)
    .filter(({ start }) => start >= offset)
    .map(({ start, end }) => ({
      start: starts[start - offset] as number,
      end: starts[end - offset] ?? source.length,
    }));
  return withoutSecrets(source, inSource).text;
}
