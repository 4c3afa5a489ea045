const CONTEXT_LINES = 2;
/** Above this, the lines between the first and the last difference are shown as replaced. */
const MAX_COMPARISONS = 4_000_000;

type Line = [mark: ' ' | '-' | '+', text: string];

function marked(mark: Line[0], texts: string[]): Line[] {
  return texts.map((text) => [mark, text]);
}

/** Keeps the longest run of lines that both have in the same order. */
function compare(before: string[], after: string[]): Line[] {
  const width = after.length + 1;
  if (before.length * width > MAX_COMPARISONS) return [...marked('-', before), ...marked('+', after)];
  const table = new Uint32Array(before.length * width);
  const shared = (b: number, a: number): number => table[b * width + a] ?? 0;
  for (let b = before.length - 1; b >= 0; b--)
    for (let a = after.length - 1; a >= 0; a--)
      table[b * width + a] =
        before[b] === after[a] ? shared(b + 1, a + 1) + 1 : Math.max(shared(b + 1, a), shared(b, a + 1));

  const lines: Line[] = [];
  let [b, a] = [0, 0];
  while (b < before.length && a < after.length) {
    if (before[b] === after[a]) {
      lines.push([' ', before[b++] ?? '']);
      a++;
    } else if (shared(b + 1, a) >= shared(b, a + 1)) lines.push(['-', before[b++] ?? '']);
    else lines.push(['+', after[a++] ?? '']);
  }
  return [...lines, ...marked('-', before.slice(b)), ...marked('+', after.slice(a))];
}

function sharedStart(one: string[], other: string[]): number {
  const at = one.findIndex((line, index) => line !== other[index]);
  return at < 0 ? one.length : at;
}

/** The lines that went and came, with a few around them. `...` stands for more that stayed. */
export function diffLines(before: string[], after: string[]): string[] {
  const head = sharedStart(before, after);
  const tail = sharedStart(before.slice(head).reverse(), after.slice(head).reverse());
  const lines = [
    ...marked(' ', before.slice(0, head)),
    ...compare(before.slice(head, before.length - tail), after.slice(head, after.length - tail)),
    ...marked(' ', before.slice(before.length - tail)),
  ];
  const shown = lines.map((_, at) =>
    lines.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).some(([mark]) => mark !== ' '),
  );
  return lines.flatMap(([mark, text], at) => {
    if (shown[at]) return `${mark} ${text}`;
    return at === 0 || shown[at - 1] ? '...' : [];
  });
}
