// What a tool says of a rule in general. Its authors wrap their lines, and our Markdown keeps every line break.
import { decodeLetters, htmlToText } from './html.ts';
import { MAX_PROSE_LENGTH, prose } from './markdown.ts';

/** Nessus wraps list items at about 55 columns, and Greenbone its text at up to 120. */
const NARROWEST_WRAP = 45;
const WIDEST_WRAP = 125;

const STANDS_ALONE = /^(?:[-*+•#$>] |\d{1,2}[.)] |[a-z]\) |\||[-=]{3})/;
const LABELLED = /^[A-Z][\w/-]*(?: [\w/-]+){0,4} ?: /;
const SENTENCE_END = /[.:!?]["')]*$/;
const LOOSE_END = /(?:,| (?:an?|the|of|to|in|on|by|for|with|and|or|that|is|are|be|may|can))$/;
const CODE_BOUNDARY = /^```|<\/?pre>/g;

function mayContinue(line: string, next: string): boolean {
  if (line === '' || next === '' || line.endsWith(':') || STANDS_ALONE.test(next)) return false;
  return !/^[#$] /.test(line) && (!LABELLED.test(next) || LOOSE_END.test(line.slice(-6)));
}

/** `inSentence` says that a full stop follows before the paragraph ends, as it does not in a list of settings. */
function continues(line: string, next: string, inSentence: boolean): boolean {
  const [word = ''] = next.split(' ', 1);
  const isFull =
    line.includes(' ') && line.length + word.length >= NARROWEST_WRAP && line.length <= WIDEST_WRAP;
  if (isFull || LOOSE_END.test(line.slice(-6))) return true;
  if (SENTENCE_END.test(line.slice(-4))) return false;
  const isHeading = /^\p{Lu}/u.test(line.slice(line.lastIndexOf(' ') + 1)) && /^\p{Lu}\p{Ll}/u.test(word);
  return inSentence ? !isHeading : line.length > WIDEST_WRAP && /^\p{Ll}/u.test(word);
}

/** Joins the lines that were broken only to fit a width. Lists, headings and code keep theirs. */
function unwrap(text = ''): string {
  const lines = text.slice(0, 10 * MAX_PROSE_LENGTH).split(/\r\n?|\n/);
  let [joined, next, inSentence, inCode] = ['', '', false, false];
  // From the end, since only its last line shows whether a run of lines is a sentence.
  for (const line of lines.reverse().map((written) => written.trim())) {
    const boundaries = line.match(CODE_BOUNDARY)?.length ?? 0;
    const isOpen = !inCode && boundaries === 0 && !next.startsWith('```') && mayContinue(line, next);
    joined = line + (isOpen && continues(line, next, inSentence) ? ' ' : '\n') + joined;
    inSentence = SENTENCE_END.test(line.slice(-4)) || (isOpen && inSentence);
    if (boundaries % 2 === 1) inCode = !inCode;
    next = line;
  }
  return joined.trim();
}

/** Markdown for paragraphs of plain text. */
export function writeUp(...paragraphs: (string | undefined)[]): string {
  return prose(...paragraphs.map((text) => decodeLetters(unwrap(text))));
}

export function htmlWriteUp(html: string | undefined): string {
  return prose(htmlToText(unwrap(html)));
}
