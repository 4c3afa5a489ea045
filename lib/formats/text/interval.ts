const UNIT_SECS: Record<string, number> = { d: 86_400, h: 3600, m: 60, s: 1 };

/** The seconds in `90s`, `15m`, `6h` or `1d`. Undefined for other text, and for no time at all. */
export function readInterval(text: string): number | undefined {
  const [, amount, unit = ''] = /^(\d{1,9}) ?([dhms])$/.exec(text.trim().toLowerCase()) ?? [];
  return Number(amount) * (UNIT_SECS[unit] ?? 0) || undefined;
}

/** As `readInterval` reads it, in the largest unit that loses nothing. */
export function formatInterval(secs: number): string {
  const [unit, length] = Object.entries(UNIT_SECS).find(([, each]) => secs % each === 0) ?? ['s', 1];
  return `${secs / length}${unit}`;
}
