import { useExactText } from '../db/catalogue.ts';
import { giveWay } from '../db/pieces.ts';
import { preferIndexes } from '../db/planner.ts';
import type { Sql } from '../platform/db.ts';
import { PART_BYTES, PART_ROWS, partLengths } from './parts.ts';

/** Rows that stay the same between statements, and are found by a position, such as their page. */
export interface SteppedQuery {
  positions: number;
  /** The most positions that one statement may cover. */
  maxStride: number;
  /** SQL for the `key` and `size` of the rows from one position up to another, in order. */
  sizes(from: number, to: number): string;
  /** SQL for the `line` of each of some neighbouring rows, in order. */
  lines(keys: string[]): string;
}

async function run<Row extends object>(sql: Sql, query: string): Promise<Row[]> {
  await giveWay(sql);
  const [, , rows] = await sql.batch([useExactText(sql), preferIndexes(sql), sql.unsafe<Row[]>(query)]);
  return rows;
}

async function* stepsOf(sql: Sql, query: SteppedQuery): AsyncGenerator<string[]> {
  let stride = Math.ceil(query.maxStride / 16);
  for (let from = 0; from < query.positions; ) {
    const to = Math.min(from + stride, query.positions);
    const rows = await run<{ key: string; size: number }>(sql, query.sizes(from, to));
    const bytes = rows.reduce((sum, { size }) => sum + size, 1);
    // Measuring a large row takes time too.
    stride = Math.min(Math.ceil((stride * PART_BYTES) / bytes), 2 * stride, query.maxStride);
    from = to;
    for (const length of partLengths(rows.map(({ size }) => size))) {
      const keys = rows.splice(0, length).map(({ key }) => key);
      const lines = await run<{ line: string }>(sql, query.lines(keys));
      if (lines.length !== length) throw new Error('rows changed while they were read');
      yield lines.map(({ line }) => line);
    }
  }
}

/** As `readInParts`, but in short statements and with no cursor, so that others can use the connection between them. */
export async function* readInSteps(sql: Sql, query: SteppedQuery): AsyncGenerator<string[]> {
  let part: string[] = [];
  let bytes = 0;
  for await (const lines of stepsOf(sql, query)) {
    for (const line of lines) {
      bytes += line.length;
      if (part.push(line) < PART_ROWS && bytes < PART_BYTES) continue;
      yield part;
      [part, bytes] = [[], 0];
    }
  }
  if (part.length > 0) yield part;
}
