import { type Change, diffLines, diffWordsWithSpace } from 'diff';
import { plural } from './format.ts';

export interface Piece {
  kind: 'same' | 'added' | 'removed' | 'skipped';
  text: string;
}

const CONTEXT_LINES = 2;
// Two long texts with little in common would otherwise hold up the page.
const TIME_ALLOWED_MS = 250;
/** With less in common, marks on single words are harder to read than the two versions. */
const MIN_SHARED = 0.4;

function pieceOf({ added, removed, value: text }: Change): Piece {
  if (added) return { kind: 'added', text };
  return { kind: removed ? 'removed' : 'same', text };
}

function replacement(before: string, after: string, deadline: number): Piece[] {
  const timeout = deadline - Date.now();
  const words = (timeout > 0 && diffWordsWithSpace(before, after, { timeout })?.map(pieceOf)) || [];
  const shared = words.reduce((sum, { kind, text }) => sum + (kind === 'same' ? text.trim().length : 0), 0);
  if (shared > MIN_SHARED * Math.min(before.length, after.length)) return words;
  return [
    { kind: 'removed', text: before },
    { kind: 'added', text: after },
  ];
}

function shortened(text: string, isFirst: boolean, isLast: boolean): Piece[] {
  const lines = text.split(/(?<=\n)/);
  const start = isFirst ? 0 : CONTEXT_LINES;
  const end = lines.length - (isLast ? 0 : CONTEXT_LINES);
  if (end - start <= CONTEXT_LINES || (isFirst && isLast)) return [{ kind: 'same', text }];
  return [
    { kind: 'same', text: lines.slice(0, start).join('') },
    { kind: 'skipped', text: plural(end - start, 'unchanged line') },
    { kind: 'same', text: lines.slice(end).join('') },
  ];
}

/** Compares by lines, then by words within the lines that changed, and leaves out long unchanged stretches. */
export function textChanges(before: string, after: string): Piece[] {
  const deadline = Date.now() + TIME_ALLOWED_MS;
  const [old, current] = [before && `${before}\n`, after && `${after}\n`];
  const runs = diffLines(old, current, { timeout: TIME_ALLOWED_MS })?.map(pieceOf);
  if (!runs) return replacement(old, current, deadline);
  return runs.flatMap((run, at) => {
    const [previous, next] = [runs[at - 1], runs[at + 1]];
    if (run.kind === 'same') return shortened(run.text, !previous, !next);
    if (run.kind === 'removed' && next?.kind === 'added') return replacement(run.text, next.text, deadline);
    return run.kind === 'added' && previous?.kind === 'removed' ? [] : run;
  });
}
