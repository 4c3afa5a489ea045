import { secretsIn } from '../../findings/printing/mask.ts';
import { MASK } from '../../findings/printing/values.ts';
import { findSecrets } from '../../reports/text/secrets.ts';
import { isWithin, joined, spansOf } from '../../reports/text/span.ts';
import type { Replacement } from '../schemas.ts';
import type { Detail } from './detail.ts';
import type { ClientDetails } from './details.ts';
import { findHosts, findPublicDomains } from './hosts.ts';

const PLACEHOLDER = new RegExp(
  String.raw`\[(?:client|engagement|finding|host|URL|email|address)\]|${MASK}`,
  'g',
);
const EVIDENCE =
  /!?\[(?:[^\]\\\n]|\\.){0,1000}\]\(\s{0,9}<?attachment:[^)]{0,1000}\)|^ {0,3}\[[^\]\n]{1,200}\]: *<?attachment:.*|attachment:\d+/gim;
const INVISIBLE = /[\u00ad\u200b\u2060\ufeff]/g;

export interface CleanText {
  text: string;
  replacements: Omit<Replacement, 'field'>[];
}

/** What reports mask in evidence, and what their checks find in a sentence. */
function secretsOf(text: string): Detail[] {
  // The checks read a text without its markup. Quotes leave every position as it is.
  const quoted = text.replace(/(?<!`)`(?!`)/g, '"');
  return [...secretsIn(text, 'everything'), ...findSecrets(quoted, true, () => false)]
    .filter(({ start, end }) => /[\p{L}\p{N}]/u.test(text.slice(start, end).replace(PLACEHOLDER, '')))
    .map(({ start, end }) => ({ start, end, placeholder: MASK }));
}

/** In order. Of those that overlap, the first takes in the others. */
function findDetails(text: string, details: ClientDetails): Detail[] {
  const placeholders = spansOf(text, PLACEHOLDER);
  const noNames = joined([...placeholders, ...findPublicDomains(text)]);
  const all = [
    ...findHosts(text, details).filter(({ start }) => !isWithin(placeholders, start)),
    ...secretsOf(text),
    ...details.names.find(text).filter(({ start }) => !isWithin(noNames, start)),
  ].sort((one, other) => one.start - other.start || other.end - one.end);
  const found: Detail[] = [];
  for (const detail of all) {
    const last = found.at(-1);
    if (last && detail.start < last.end) last.end = Math.max(last.end, detail.end);
    else found.push(detail);
  }
  return found;
}

/** The text without its evidence, and with a placeholder for each detail that is not `kept`. */
export function cleanText(source: string, details: ClientDetails, kept: ReadonlySet<string>): CleanText {
  const written = source.normalize('NFC').replace(INVISIBLE, '').replace(EVIDENCE, '').trimEnd();
  const replacements: CleanText['replacements'] = [];
  let [text, at] = ['', 0];
  for (const { start, end, placeholder } of findDetails(written, details)) {
    const original = written.slice(start, end);
    if (kept.has(original)) continue;
    text += written.slice(at, start);
    replacements.push({ start: text.length, end: text.length + placeholder.length, original, placeholder });
    text += placeholder;
    at = end;
  }
  return { text: text + written.slice(at), replacements };
}
