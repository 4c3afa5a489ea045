import { type Found, joinRanges, readWord } from './values.ts';
import { cautionIn, EXCEPT, IN, isOpenSentence, OUT, type Section, type Side } from './wording.ts';

export interface Entry extends Found {
  side: Side;
  label?: string;
}

interface Placed extends Found {
  /** The prose between the previous value and this one. */
  before: string;
}

const WORD = /[^\s,;|()<>"“!]+/g;
const ANY_OUT = new RegExp(`${OUT.source}|${EXCEPT.source}`, 'gi');

function split(text: string): { found: Placed[]; after: string } {
  const found: Placed[] = [];
  let from = 0;
  for (const { 0: typed, index } of text.matchAll(WORD)) {
    // `Excluded:192.0.2.1` is a word and a value.
    const lead = /^(?![\da-f]{1,4}:)[a-z-]+[:=](?!\/\/|\d+$)/i.exec(typed)?.[0] ?? '';
    const word = typed
      .slice(lead.length)
      .replace(/^(['`]|\*(?!\.))+|['`.?]+$|(?<!:):$|(?<![.*])\*+$/g, '')
      .replace(/^\[([^:]*)\]$/, '$1');
    const value = readWord(word);
    if (!value) continue;
    found.push({ ...value, before: text.slice(from, index + lead.length) });
    from = index + typed.replace(/\?+$/, '').length;
  }
  return { found, after: text.slice(from) };
}

function labelFrom(prose: string): string | undefined {
  const label = prose
    .replace(ANY_OUT, ' ')
    .replace(IN, ' ')
    .replace(/\/\/|[\s,;|()<>"#!]+/g, ' ')
    .replace(/^[\s:=*.-]+|[\s:=*.-]+$/g, '');
  return /^(and|or|&|yes|no)?$/i.test(label) ? undefined : label.slice(0, 300);
}

function saysIn(prose: string): boolean {
  return IN.test(prose.replace(ANY_OUT, ''));
}

/** The values of one line, and the section that it opens if it starts with a heading. */
export function readLine(text: string, section: Section): { entries: Entry[]; opens?: Section } {
  const { found, after } = split(joinRanges(text));
  const proses = [...found.map(({ before }) => before), after];
  const prose = proses.join(' ');
  const caution = cautionIn(prose.replace(ANY_OUT, ''));
  let current = section;
  let opens: Section | undefined;
  let outsideBrackets: Section | undefined;

  const entries = found.map(({ before, ...value }, at): Entry => {
    const following = proses[at + 1] ?? '';
    const isHeading = /:[\s*]*$/.test(before) && (at === 0 || /[.;,|\t]/.test(before));
    if (outsideBrackets && /^[^(]*\)/.test(before)) [current, outsideBrackets] = [outsideBrackets, undefined];
    if (EXCEPT.test(before) || OUT.test(before)) {
      const [ahead = '', bracketed = ''] = before.split(/\((?=[^()]*$)/);
      if (at > 0 && EXCEPT.test(bracketed) && !/\p{L}/u.test(ahead)) outsideBrackets = current;
      const isDouble = at > 0 && current.side === 'out_of_scope' && EXCEPT.test(before);
      const isUnclear = isDouble || (at === 0 && saysIn(before) && !EXCEPT.test(before));
      current = { side: 'out_of_scope', doubt: isUnclear ? 'The line can be read both ways.' : undefined };
      if (isHeading) opens = current;
      else if (at === 0 && !/[\t,;|]/.test(before) && section.side === 'in_scope')
        opens = { side: 'in_scope', doubt: 'This follows an exclusion, and may belong to it.' };
    } else if (saysIn(before) && (at === 0 || isHeading)) {
      const contradicts = !isHeading && section.side === 'out_of_scope';
      current = { side: 'in_scope', doubt: contradicts ? 'The line and its heading disagree.' : undefined };
      if (isHeading && !caution) opens = current;
    }
    const label = labelFrom(found.length === 1 ? prose : following) ?? labelFrom(proses[0] ?? '');
    const isLast = at === found.length - 1;
    const isCalledOut = OUT.test(following) && !EXCEPT.test(following) && isLast && !saysIn(prose);
    if (current.side === 'out_of_scope' || isCalledOut || /!\s*$/.test(before)) {
      const isDisputed = isLast && saysIn(following) && !EXCEPT.test(prose);
      const doubt = isDisputed
        ? 'The line can be read both ways.'
        : current.side === 'out_of_scope' && current.doubt;
      // Excluding a little more than was meant does no harm.
      return { ...value, side: 'out_of_scope', label, doubt: value.value ? doubt || undefined : value.doubt };
    }
    const doubt = value.doubt ?? doubtOfInclusion(found, proses, at, caution) ?? current.doubt;
    return { ...value, side: 'in_scope', label, doubt };
  });
  return { entries, opens };
}

function doubtOfInclusion(
  found: Placed[],
  proses: string[],
  at: number,
  caution?: string,
): string | undefined {
  const later = proses.slice(at + 1);
  const exceptAt = later.findIndex((prose) => EXCEPT.test(prose));
  if (exceptAt >= 0) {
    const exceptions = found.slice(at + 1 + exceptAt);
    const leftovers = later.slice(exceptAt).map((prose) => labelFrom(prose.replace(/\(.*?\)|#.*/g, '')));
    if (exceptions.length === 0 || exceptions.some(({ value }) => !value) || leftovers.some(Boolean))
      return 'Not all of its exceptions could be read.';
  } else if (
    later.some((prose, next) => OUT.test(prose) && !(/:\s*$/.test(prose) && next < later.length - 1))
  ) {
    return 'The line also speaks of an exclusion.';
  }
  if (caution) return `The line says “${caution}”.`;
  if (isOpenSentence(proses.join(' '))) return 'Its sentence does not say that it is in scope.';
  if (/^\s*!/.test(proses.at(-1) ?? '')) return 'It is followed by “!”.';
  if (/^ *(-|to) *\.?\d|^[ ,]*\.\d/.test(later[0] ?? '')) return 'The number after it may belong to it.';
  if (/#|\/\//.test(proses.slice(0, at + 1).join(' '))) return 'It stands in a comment.';
  if (at > 0 && found[at]?.kind !== 'ip' && found[at]?.kind !== 'range' && labelFrom(proses[at] ?? ''))
    return 'It may be part of a description.';
  return undefined;
}
