/** The trimmed texts of a JSON value that may be a text, a number or a list of them. */
export function texts(value: unknown): string[] {
  return [value]
    .flat()
    .flatMap((item) =>
      typeof item === 'string' || typeof item === 'number' ? String(item).trim() || [] : [],
    );
}
