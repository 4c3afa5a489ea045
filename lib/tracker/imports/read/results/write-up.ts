// What a tool says of a rule in general. Its authors wrap their lines, and our Markdown keeps every line break.
import { decodeLetters, htmlToText } from './html.ts';
import { MAX_PROSE_LENGTH, prose } from './markdown.ts';

/** Nessus wraps list items at about 55 columns, and Greenbone its text at up to 120. */
const NARROWEST_WRAP = 45;
const WIDEST_WRAP = 125;

const LIST_OR_COMMAND_START = /^(?:[-*+•#$>] |\d{1,2}[.)] |[a-z]\) |\||[-=]{3})/;
const LABELLED = /^[A-Z][\w/-]*(?: [\w/-]+){0,4} ?: /;
const SENTENCE_END = /[.:!?]["')]*$/;
const MID_SENTENCE_END = /(?:,| (?:an?|the|of|to|in|on|by|for|with|and|or|that|is|are|be|may|can))$/;
const MID_SENTENCE_START = /^(?:and|or|but|which|that|of|to|is|are|was|were) /;
/** Words that occur in sentences, but not in settings or commands. */
const PROSE_WORD = / (?:the|an?|of|is|are) /;
const PARAGRAPH_TAG_OR_BREAK = /<(\/?)(p|li|pre)(?:\s[^<>]*)?>|\r?\n(?![ \t]*(?:[-*]|\d{1,2}\.) )/gi;
const CODE_BOUNDARY = /^```|<\/?pre>/g;

function mayContinue(line: string, next: string): boolean {
  if (line === '' || next === '' || line.endsWith(':') || LIST_OR_COMMAND_START.test(next)) return false;
  return !/^[#$] /.test(line) && (!LABELLED.test(next) || MID_SENTENCE_END.test(line.slice(-6)));
}

function isFull(line: string, next: string): boolean {
  const [word = ''] = next.split(' ', 1);
  return line.includes(' ') && line.length + word.length >= NARROWEST_WRAP && line.length <= WIDEST_WRAP;
}

/** `inSentence` says that a full stop follows before the paragraph ends, as it does not in a list of settings. */
function continues(previous: string, line: string, next: string, inSentence: boolean): boolean {
  const [word = ''] = next.split(' ', 1);
  if (isFull(line, next) || MID_SENTENCE_END.test(line.slice(-6))) return true;
  if (SENTENCE_END.test(line.slice(-4))) return false;
  if (MID_SENTENCE_START.test(next) || (PROSE_WORD.test(line) && /^\p{Ll}/u.test(word))) return true;
  // Text that was wrapped twice has a short line after each full one.
  if (isFull(previous, line) && mayContinue(previous, line) && !SENTENCE_END.test(previous.slice(-4)))
    return true;
  const isHeading = /^\p{Lu}/u.test(line.slice(line.lastIndexOf(' ') + 1)) && /^\p{Lu}\p{Ll}/u.test(word);
  return inSentence ? !isHeading : line.length > WIDEST_WRAP && /^\p{Ll}/u.test(word);
}

/** Joins the lines that were broken only to fit a width. Lists, headings and code keep theirs. */
function unwrap(text = ''): string {
  const lines = text
    .slice(0, 10 * MAX_PROSE_LENGTH)
    .split(/\r\n?|\n/)
    .map((line) => line.trim());
  let [joined, next, inSentence, inCode] = ['', '', false, false];
  // From the end, since only its last line shows whether a run of lines is a sentence.
  for (const [at, line] of lines.reverse().entries()) {
    const boundaries = line.match(CODE_BOUNDARY)?.length ?? 0;
    const isOpen = !inCode && boundaries === 0 && !next.startsWith('```') && mayContinue(line, next);
    joined = line + (isOpen && continues(lines[at + 1] ?? '', line, next, inSentence) ? ' ' : '\n') + joined;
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

/** Inside an HTML paragraph or item, a line break is a space. Outside, tools mix HTML with plain lines. */
export function joinParagraphs(html = ''): string {
  let [inParagraph, inCode] = [false, false];
  return html
    .slice(0, 10 * MAX_PROSE_LENGTH)
    .replace(PARAGRAPH_TAG_OR_BREAK, (written, slash, name?: string) => {
      if (!name) return inParagraph && !inCode ? ' ' : written;
      if (name.toLowerCase() === 'pre') inCode = !slash;
      else inParagraph = !slash;
      return written;
    });
}

export function htmlWriteUp(html: string | undefined): string {
  return prose(htmlToText(unwrap(joinParagraphs(html))));
}
