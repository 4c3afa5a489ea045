import type postgres from 'postgres';
import type { Fragment, Sql } from '../platform/db.ts';
import { preferIndexOrder } from './planner.ts';

const PAGE_ROWS = 10_000;

/**
 * Reads many rows in short statements. `rowsAfter` gives a query without a limit, in the order of an index,
 * that begins after the given row. The pages are not of one snapshot.
 */
export async function* inPages<Row extends object>(
  sql: Sql,
  rowsAfter: (last: Row | undefined) => Fragment,
): AsyncGenerator<Row[]> {
  let last: Row | undefined;
  do {
    const page: postgres.PendingQuery<Row[]> = sql<Row[]>`${rowsAfter(last)} limit ${PAGE_ROWS}`;
    const [, rows] = await sql.batch([preferIndexOrder(sql), page]);
    yield rows;
    last = rows[PAGE_ROWS - 1];
  } while (last);
}
