/** The fields that differ from the record, so that saving leaves a colleague's other edits alone. */
export function changesFrom<Fields extends object>(
  record: { [Name in keyof NoInfer<Fields>]?: unknown },
  edited: Fields,
): Partial<Fields> {
  const differs = ([name, value]: [string, unknown]): boolean =>
    JSON.stringify(value) !== JSON.stringify(record[name as keyof Fields]);
  return Object.fromEntries(Object.entries(edited).filter(differs)) as Partial<Fields>;
}
