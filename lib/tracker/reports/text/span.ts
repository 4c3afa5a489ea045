/** A part of a text. */
export interface Span {
  start: number;
  end: number;
}

/** Where a global pattern matches. */
export function spansOf(text: string, pattern: RegExp): Span[] {
  return Array.from(text.matchAll(pattern), ({ 0: found, index }) => ({
    start: index,
    end: index + found.length,
  }));
}

/** In order, with those that overlap joined. */
export function joined(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const { start, end } of spans.toSorted((one, other) => one.start - other.start)) {
    const last = result.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else result.push({ start, end });
  }
  return result;
}

/** The index of the first span that ends after a position. The spans are in order and do not overlap. */
export function indexFrom(spans: Span[], at: number): number {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((spans[middle] as Span).end <= at) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function isWithin(spans: Span[], at: number): boolean {
  return (spans[indexFrom(spans, at)]?.start ?? Infinity) <= at;
}
