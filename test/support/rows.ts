import type { Db } from '../../lib/platform/db.ts';

export type Row = Record<string, unknown>;

/** Runs one statement or several, and gives the rows of the last one that has any columns. */
export async function rowsOf(db: Db, text: string): Promise<Row[]> {
  const result = await db.unsafe(text).simple();
  return [...(Array.isArray(result[0]) ? (result.at(-1) as Row[]) : result)];
}
