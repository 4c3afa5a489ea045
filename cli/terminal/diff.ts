import { diffArrays } from 'diff';

const CONTEXT_LINES = 2;
/** Two long texts with little in common take long to compare, and are shown as replaced. */
const MAX_CHANGED_LINES = 2000;

type Line = [mark: ' ' | '-' | '+', text: string];

function marked(mark: Line[0], texts: string[]): Line[] {
  return texts.map((text) => [mark, text]);
}

function compare(before: string[], after: string[]): Line[] {
  const runs = diffArrays(before, after, { maxEditLength: MAX_CHANGED_LINES });
  if (!runs) return [...marked('-', before), ...marked('+', after)];
  return runs.flatMap(({ added, removed, value }) => marked(added ? '+' : removed ? '-' : ' ', value));
}

/** The lines that went and came, with a few around them. `...` stands for more that stayed. */
export function diffLines(before: string[], after: string[]): string[] {
  const lines = compare(before, after);
  const shown = lines.map((_, at) =>
    lines.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).some(([mark]) => mark !== ' '),
  );
  return lines.flatMap(([mark, text], at) => {
    if (shown[at]) return `${mark} ${text}`;
    return at === 0 || shown[at - 1] ? '...' : [];
  });
}
