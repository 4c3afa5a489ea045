export const MANIFEST = 'manifest.json';
export const ROWS = 'rows/';
export const FILES = 'files/';
/** Empty entries for the files that the store had already lost. */
export const MISSING = 'missing/';

/** The number keeps names apart, whatever another program has called its tables. */
export function partName(table: string, number: number): string {
  return `${ROWS}${table.replace(/\W/g, '_')}.${String(number).padStart(6, '0')}.jsonl`;
}
