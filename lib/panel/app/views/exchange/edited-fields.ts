/** The fields that differ from those that the dialog opened with, so that it undoes nobody else's change. */
export function editedFields<Fields extends object>(
  opened: NoInfer<Fields>,
  fields: Fields,
): Partial<Fields> {
  const edited = Object.entries(fields).filter(([key, value]) => value !== opened[key as keyof Fields]);
  return Object.fromEntries(edited) as Partial<Fields>;
}
