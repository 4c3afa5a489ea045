/** From the most open to the strictest. A level is an index into this list. */
export const TLP_NAMES = ['clear', 'green', 'amber', 'amber+strict', 'red'] as const;
export type TlpName = (typeof TLP_NAMES)[number];

/** Has no TLP marking. As open as `clear`, but `match[tlp]` never selects it. */
export const UNMARKED = -1;
export const RED = TLP_NAMES.indexOf('red');
/** Has a marking that its collection has not defined, which may mean anything. */
export const UNDEFINED = TLP_NAMES.length;

/** Reads `green`, `TLP:AMBER+STRICT` or `white`. In a query string, the plus sign arrives as a space. */
export function tlpNameOf(text: string): TlpName | undefined {
  const name = text
    .trim()
    .toLowerCase()
    .replace(/^tlp[:\s_-]*/, '')
    .replace(/[\s+_-]+/, '+');
  return TLP_NAMES.find((each) => each === (name === 'white' ? 'clear' : name));
}

/** The highest level that a `max_tlp` allows. A stored word that is no level allows the least. */
export function ceilingOf(maxTlp: string | null | undefined): number | undefined {
  return maxTlp === null || maxTlp === undefined
    ? undefined
    : TLP_NAMES.indexOf(tlpNameOf(maxTlp) ?? 'clear');
}

export function describeLevel(level: number): string {
  return `TLP:${TLP_NAMES[Math.max(0, level)]?.toUpperCase()}`;
}
