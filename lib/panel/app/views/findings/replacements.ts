// Where a preview's replacements are in a text, after the person has undone some and edited the rest.
import { diffChars } from 'diff';
import type { Replacement } from '../../../../tracker/library/schemas.ts';

const TIME_ALLOWED_MS = 200;

export interface Mark {
  replacement: Replacement;
  isKept: boolean;
  start: number;
  end: number;
}

export function idOf({ field, start, original }: Replacement): string {
  return `${field} ${start} ${original}`;
}

function withKept(preview: string, replacements: Replacement[], kept: Set<string>): [string, Mark[]] {
  let [text, at] = ['', 0];
  const marks = replacements.map((replacement) => {
    const isKept = kept.has(idOf(replacement));
    text += preview.slice(at, replacement.start);
    const start = text.length;
    text += isKept ? replacement.original : replacement.placeholder;
    at = replacement.end;
    return { replacement, isKept, start, end: text.length };
  });
  return [text + preview.slice(at), marks];
}

/** The replacements are those of one field. One that the person has written over has no mark. */
export function marksIn(
  text: string,
  preview: string,
  replacements: Replacement[],
  kept: Set<string>,
): Mark[] {
  const [unedited, marks] = withKept(preview, replacements, kept);
  if (text === unedited) return marks;
  const moved: Mark[] = [];
  let [from, to, next] = [0, 0, 0];
  for (const { value, added, removed } of diffChars(unedited, text, { timeout: TIME_ALLOWED_MS }) ?? []) {
    for (let mark = marks[next]; !added && mark && mark.end <= from + value.length; mark = marks[++next])
      if (!removed && mark.start >= from)
        moved.push({ ...mark, start: mark.start + to - from, end: mark.end + to - from });
    if (!added) from += value.length;
    if (!removed) to += value.length;
  }
  return moved;
}
