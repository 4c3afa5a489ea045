import type { Reading } from './reading.ts';
import { type Span, spansOf } from './span.ts';

const EDGE_BEFORE = String.raw`(?<![\p{L}\p{N}_/.=\\-])`;
const EDGE_AFTER = String.raw`(?![\p{L}\p{N}_/=-]|\.\w)`;
/** In lower case, "todo" is a Spanish word and a kind of app, so it needs a colon or a line of its own. */
const NOTES = [
  new RegExp(`${EDGE_BEFORE}(?:TO-?DO|ToDo|FIX-?ME|TBD|TBC|TKTK)${EDGE_AFTER}`, 'gu'),
  new RegExp(
    `${EDGE_BEFORE}(?:fixme|tbd|lorem ipsum|todo(?=:)|(?<=^|[[(<])todo(?=$|[\\])>]))${EDGE_AFTER}`,
    'gimu',
  ),
];
/** In code these are payloads and values that were struck out. */
const PROSE_ONLY = [
  new RegExp(`${EDGE_BEFORE}XXX${EDGE_AFTER}`, 'gu'),
  /(?<![\w?])\?{3,20}/g,
  /\{\{ ?[a-z][\w. ]{1,40}\}\}/gi,
  /<(?:client|customer|company)(?:[ _-]name)?>|[[<](?:insert|placeholder|fill in)\b[^[\]<>\n]{0,80}[\]>]/gi,
  /(?<![\w\]])\[(?:(?:client|customer|company)(?:[ _-]name)?|date|screenshot|host|url)\]/gi,
];
/** What the library puts in place of a client's details, also in code. `user[email]` is a form's field. */
const LIBRARY_PLACEHOLDER =
  /\[client\]|(?<![\p{L}\p{N}_\]])\[(?:engagement|finding|host|URL|email|address)\]/gu;
const IN_COMMENT = /(?:\/\/|\/\*|#|<!--|--|\*) *$/;

/** Notes to self and unfilled placeholders. With `skipsCode`, code is a target's or a tool's own text. */
export function findLeftovers(reading: Reading, skipsCode: boolean): Span[] {
  const { text } = reading;
  const inProse = ({ start }: Span): boolean => !reading.isCode(start);
  const isOwn = (span: Span): boolean => !skipsCode || inProse(span);
  // A write-up may quote a comment from the target's source.
  const isQuoted = (span: Span): boolean =>
    !inProse(span) && IN_COMMENT.test(text.slice(Math.max(0, span.start - 10), span.start));
  const spans = [
    ...NOTES.flatMap((pattern) => spansOf(text, pattern)).filter((span) => isOwn(span) && !isQuoted(span)),
    ...PROSE_ONLY.flatMap((pattern) => spansOf(text, pattern)).filter(inProse),
    ...spansOf(text, LIBRARY_PLACEHOLDER).filter(isOwn),
  ];
  return [...new Map(spans.map((span) => [span.start, span])).values()];
}
