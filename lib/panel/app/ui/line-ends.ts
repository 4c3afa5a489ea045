// A text area turns every CRLF and CR into LF, so an edit would rewrite lines that nobody touched.
import { type Change, diffChars, diffLines } from 'diff';

const LINE_END = /\r\n?|\n/g;
// Two long texts with little in common would otherwise hold up the page.
const TIME_ALLOWED_MS = 1000;

/** The text as a text area gives it. */
export function withPlainEnds(text: string): string {
  return text.replace(LINE_END, '\n');
}

type Run = Pick<Change, 'value' | 'added' | 'removed'>;

function countEnds(text: string): number {
  return text.split('\n').length - 1;
}

/** Compares by lines, then by characters where lines were joined or split. */
function runsOf(before: string, after: string): Run[] {
  const deadline = Date.now() + TIME_ALLOWED_MS;
  const inPlace = (value: string): Run[] => [{ value, added: false, removed: false }];
  const runs = diffLines(before, after, { timeout: TIME_ALLOWED_MS }) ?? inPlace(after);
  return runs.flatMap((run, at) => {
    const next = runs[at + 1];
    if (run.added && runs[at - 1]?.removed) return [];
    if (!run.removed || !next?.added) return run;
    if (countEnds(run.value) === countEnds(next.value)) return inPlace(next.value);
    return diffChars(run.value, next.value, { timeout: deadline - Date.now() }) ?? [run, next];
  });
}

/** Gives each line of `edited` the end that it has in `original`. A new line ends like its neighbour. */
export function keepLineEnds(original: string, edited: string): string {
  const ends = original.match(LINE_END) ?? [];
  const last = ends.at(-1) ?? '\n';
  const after = withPlainEnds(edited);
  if (ends.every((end) => end === last)) return after.replaceAll('\n', last);

  let next = 0;
  let isAtLineStart = true;
  let result = '';
  for (const { value, added, removed } of runsOf(withPlainEnds(original), after)) {
    if (removed) {
      next += countEnds(value);
      continue;
    }
    const neighbour = isAtLineStart ? Math.max(0, next - 1) : next;
    result += value.replaceAll('\n', () => ends[added ? neighbour : next++] ?? last);
    isAtLineStart = value.endsWith('\n');
  }
  return result;
}
