import type { Sql } from '../../../lib/platform/db.ts';

/**
 * A rollback gives no ids back, so a change that starts again would skip some, and on a slow machine the first
 * engagement would be number 2. The result puts the sequences back. Call it just before the rollback, without
 * having let anyone else use the connection.
 */
export async function markSequences(sql: Sql): Promise<() => Promise<void>> {
  const [{ marks }] = await sql<[{ marks: string | null }]>`
    select json_agg(mark)::text as marks
    from (select seqrelid, last_value, is_called from pg_sequence, pg_get_sequence_data(seqrelid)) mark`;
  return async () => {
    await sql`
      select setval(seqrelid, mark.last_value, mark.is_called)
      from json_to_recordset(${marks}::text::json) mark (seqrelid oid, last_value bigint, is_called boolean),
        pg_get_sequence_data(seqrelid) now
      where (now.last_value, now.is_called) <> (mark.last_value, mark.is_called)`;
  };
}
