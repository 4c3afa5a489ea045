// Names that links lead to. Each is an id in HTML and a bookmark in Word, which hides one that starts with "_".

export function findingAnchor({ id }: { id: number }): string {
  return `_Finding${id}`;
}

/** A finding's list in the appendix of locations. */
export function locationsAnchor({ id }: { id: number }): string {
  return `_Locations${id}`;
}
