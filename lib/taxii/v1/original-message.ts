import type { Fragment, Sql } from '../../platform/db.ts';

/** The driver sends bytes as hex, of which it and the database each hold several copies. */
const PART_BYTES = 4 * 1024 * 1024;

/** Gives `use` an expression for the bytes. A long message is sent in parts, which the database joins. */
export async function withOriginal<Result>(
  sql: Sql,
  bytes: Uint8Array,
  use: (original: Fragment) => Promise<Result>,
): Promise<Result> {
  if (bytes.length <= PART_BYTES) return use(sql`${bytes}::bytea`);
  // Not `on commit drop`, because the embedded database commits a long change in pieces.
  await sql`create temporary table if not exists message_parts (place int, part bytea)`;
  await sql`truncate pg_temp.message_parts`;
  await sql`alter table pg_temp.message_parts alter part set storage external`;
  for (let at = 0; at < bytes.length; at += PART_BYTES)
    await sql`insert into pg_temp.message_parts values (${at}, ${bytes.subarray(at, at + PART_BYTES)})`;
  const result = await use(
    sql`(select string_agg(part, ''::bytea order by place) from pg_temp.message_parts)`,
  );
  await sql`drop table pg_temp.message_parts`;
  return result;
}
