export function editDistance(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let row = 1; row <= a.length; row++) {
    const current = [row];
    for (let column = 1; column <= b.length; column++) {
      const replace = (above[column - 1] as number) + Number(a[row - 1] !== b[column - 1]);
      current.push(Math.min(replace, (above[column] as number) + 1, (current[column - 1] as number) + 1));
    }
    above = current;
  }
  return above[b.length] as number;
}

/** The known name that was most likely meant. A dotted key in the wrong section counts as close. */
export function nearest(name: string, known: Iterable<string>): string | undefined {
  const typed = name.slice(0, 100).toLowerCase();
  const lastPart = (key: string): string => key.slice(key.lastIndexOf('.') + 1);
  const distanceTo = (key: string): number =>
    key.startsWith(`${typed}.`)
      ? 0
      : Math.min(editDistance(typed, key), 1 + editDistance(lastPart(typed), lastPart(key)));
  // Of two that are as close, a typo is likelier than a wrong section.
  const rank = (key: string): number =>
    distanceTo(key) - (editDistance(typed, key) === distanceTo(key) ? 0.5 : 0);
  return [...known].sort((a, b) => rank(a.toLowerCase()) - rank(b.toLowerCase()))[0];
}
