import type { Sql } from '../platform/db.ts';

export const PART_ROWS = 5000;
export const PART_BYTES = 2 * 1024 * 1024;

/** Pieces of SQL. `from` must give its rows in the same order twice. */
export interface LineQuery {
  line: string;
  size: string;
  from: string;
}

/** How many rows to take at a time, so that no part is much over its size unless one row is. */
export function partLengths(sizes: number[]): number[] {
  const lengths: number[] = [];
  let [rows, bytes] = [0, 0];
  for (const size of sizes) {
    rows++;
    bytes += size;
    if (bytes < PART_BYTES) continue;
    lengths.push(rows);
    [rows, bytes] = [0, 0];
  }
  return rows > 0 ? [...lengths, rows] : lengths;
}

/** One row can be a million times the size of the last, so a second cursor runs ahead and measures them. */
export async function* readInParts(sql: Sql, { line, size, from }: LineQuery): AsyncGenerator<string[]> {
  await sql.unsafe(`declare sizes no scroll cursor for select ${size} as size from ${from}`);
  await sql.unsafe(`declare lines no scroll cursor for select ${line} as line from ${from}`);
  for (;;) {
    const sizes = await sql.unsafe<{ size: number }[]>(`fetch ${PART_ROWS} from sizes`);
    for (const length of partLengths(sizes.map((row) => row.size))) {
      const rows = await sql.unsafe<{ line: string }[]>(`fetch ${length} from lines`);
      yield rows.map(({ line }) => line);
    }
    if (sizes.length < PART_ROWS) break;
  }
  await sql.unsafe('close sizes; close lines');
}
