import type { Content } from '../../core/content.ts';
import { scratchTable } from '../../db/pieces.ts';
import type { Fragment, Sql } from '../../platform/db.ts';

/** The driver sends bytes as hex, of which it and the database each hold several copies. */
const MAX_PARAMETER_BYTES = 4 * 1024 * 1024;
const PART_BYTES = 256 * 1024;
/** The place of the row that holds all the parts, joined. */
const WHOLE = -1;

/** Gives `use` an expression for the bytes. Long ones are sent in parts, which the database joins. */
export async function withBytes<Result>(
  sql: Sql,
  content: Content,
  use: (value: Fragment) => Promise<Result>,
): Promise<Result> {
  if (content.size <= MAX_PARAMETER_BYTES) return use(sql`${await content.bytes()}::bytea`);
  const parts = sql`pg_temp.${sql(scratchTable(sql))}`;
  await sql`create temporary table ${parts} (place int, part bytea)`;
  await sql`alter table ${parts} alter part set storage external`;
  for (let at = 0; at < content.size; at += PART_BYTES)
    await sql`insert into ${parts} values (${at}, ${await content.slice(at, at + PART_BYTES).bytes()})`;
  // Stored first, so that each step of the statement that uses them copies only a pointer.
  await sql`insert into ${parts} select ${WHOLE}::int, string_agg(part, ''::bytea order by place) from ${parts}`;
  const result = await use(sql`(select part from ${parts} where place = ${WHOLE})`);
  await sql`drop table ${parts}`;
  return result;
}
