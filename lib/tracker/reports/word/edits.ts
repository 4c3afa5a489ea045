export interface Span {
  start: number;
  end: number;
}

export interface Edit extends Span {
  /** Without it, the span is cut. */
  xml?: string;
}

/** The spans must not overlap. */
export function applyEdits(source: string, edits: Edit[]): string {
  let done = '';
  let copiedTo = 0;
  for (const { start, end, xml = '' } of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    done += source.slice(copiedTo, start) + xml;
    copiedTo = end;
  }
  return done + source.slice(copiedTo);
}
