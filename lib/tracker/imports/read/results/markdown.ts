// Much of a report's text comes from scanned hosts, so none of it may become a link, an image or markup.
import { replaceForbidden } from '../../../../formats/xml/characters.ts';

export const MAX_PROSE_LENGTH = 20_000;
export const MAX_EVIDENCE_LENGTH = 4000;
/** Nothing more is appended to a field of this length. */
const FULL_FIELD_LENGTH = 50_000;
const CUT_MARK = '(cut short; the imported file has the rest)';

const URL_OR_MARKUP =
  /(https?:\/\/[^\s<>`]*[^\s<>`.,;:)'"])|[\\`*[<|~]|&(?=#?\w+;)|(?<![a-z\d])_|_(?![a-z\d])/gi;
const LIST_MARKER = /^(?:-|\d{1,3}\.) (?=\S)/;
/** Control characters, and those that reorder or break the text around them. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u2028-\u202e\u2066-\u2069]/gu;

function cut(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength)}\n${CUT_MARK}` : text;
}

/** Plain text for a title or location, which are not Markdown. */
export function oneLine(text: string | undefined, maxLength: number): string {
  const line = (text ?? '').trim().replace(/\s+/g, ' ').slice(0, maxLength);
  return replaceForbidden(line).replace(UNPRINTABLE, '\uFFFD').trimEnd();
}

export function escapeInline(text: string, showUrl = (url: string): string => `\`${url}\``): string {
  return text.replace(URL_OR_MARKUP, (markup, url) => (url ? showUrl(url) : `\\${markup}`));
}

/** Escapes what is markup only at the start of a line. */
export function escapeStart(line: string): string {
  return line.replace(/^(?=[#>=+-]|:-)|^\d+(?=[.)](?: |$))/, '$&\\');
}

function escapeLine(line: string, showUrl?: (url: string) => string): string {
  const marker = LIST_MARKER.exec(line)?.[0] ?? '';
  return marker + escapeStart(escapeInline(line.slice(marker.length), showUrl));
}

export function linesOf(text: string): string[] {
  return cut(text, MAX_PROSE_LENGTH)
    .split(/\r\n?|\n/)
    .map((line) => oneLine(line, MAX_PROSE_LENGTH));
}

/** Markdown that shows these paragraphs as they are. Simple lists stay lists, and URLs become code. */
export function prose(...paragraphs: (string | undefined)[]): string {
  return linesOf(paragraphs.filter(Boolean).join('\n\n'))
    .map((line) => escapeLine(line))
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

/** A list item for each line. A rule's references come from the tool's maker, so their URLs are links. */
export function referenceItems(...texts: (string | undefined)[]): string[] {
  return linesOf(texts.join('\n'))
    .filter(Boolean)
    .map((line) => `- ${escapeLine(line.replace(LIST_MARKER, ''), (url) => `<${url}>`)}`);
}

export function showCode(character: string): string {
  const code = character.charCodeAt(0);
  return code > 0xff ? `\\u${code.toString(16)}` : `\\x${code.toString(16).padStart(2, '0')}`;
}

/** A code block whose fence is longer than any run of backticks inside. Empty for blank text. */
export function codeBlock(text: string | undefined): string {
  const start = (text ?? '')
    .trim()
    .slice(0, 2 * MAX_EVIDENCE_LENGTH + 1)
    .replace(/\r\n/g, '\n');
  if (start === '') return '';
  const shown = replaceForbidden(cut(start.replace(UNPRINTABLE, showCode), MAX_EVIDENCE_LENGTH));
  const longestRun = Math.max(2, ...(shown.match(/`+/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}\n${shown}\n${fence}`;
}

export function evidence(label: string, text: string | undefined): string {
  const block = codeBlock(text);
  return block && `${label}:\n\n${block}`;
}

/** Joins the distinct parts, each whole, and says so if some did not fit. */
export function joinParts(parts: Iterable<string | undefined>, separator = '\n\n'): string {
  const taken = new Set<string>();
  let joined = '';
  for (const part of parts) {
    if (!part || taken.has(part)) continue;
    if (joined.length >= FULL_FIELD_LENGTH)
      return joined.endsWith(CUT_MARK) ? joined : `${joined}\n\n${CUT_MARK}`;
    joined += joined === '' ? part : separator + part;
    taken.add(part);
  }
  return joined;
}
