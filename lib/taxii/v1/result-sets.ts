import { isUniqueViolation } from '../../db/errors.ts';
import type { Sql } from '../../platform/db.ts';
import { type ContentBinding, storedBindings, toBindings } from './bindings.ts';
import type { BlockKey, Boundary } from './blocks.ts';
import { newId } from './identifiers.ts';
import { parseStored } from './stored-json.ts';

const KEPT_HOURS = 24;
const DELETE_BATCH_ROWS = 200;

/** A poll's parameters, and the bounds that keep its result the same from part to part. */
export interface PollResult {
  collectionId: number;
  accountId: number | null;
  bindings: ContentBinding[];
  begin: string | null;
  end: string | null;
  lastBlockId: number;
  /** The timestamp from which the client's next poll should start. */
  completeUntil: string;
  partSize: number | null;
  recordCount: number | null;
}

/** OpenTAXII's result sets have no bounds. */
type StoredResult = Omit<PollResult, 'lastBlockId' | 'completeUntil'> & {
  lastBlockId: number | null;
  completeUntil: string | null;
};

export async function createResultSet(sql: Sql, result: PollResult): Promise<string> {
  const id = newId();
  await sql`
    insert into result_sets (
      id, date_created, collection_id, bindings, begin_time, end_time,
      account_id, last_block_id, complete_until, part_size, record_count)
    values (
      ${id}, now(), ${result.collectionId}, ${storedBindings(result.bindings)}, ${result.begin}::timestamptz,
      ${result.end}::timestamptz, ${result.accountId}, ${result.lastBlockId}, ${result.completeUntil}::timestamptz,
      ${result.partSize}, ${result.recordCount})`;
  return id;
}

/** A result belongs to the account that polled. An anonymous one is open to the collection's readers. */
export async function findResultSet(
  sql: Sql,
  id: string,
  collectionId: number,
  accountId: number | null,
): Promise<StoredResult | undefined> {
  const [row] = await sql<(Omit<StoredResult, 'bindings'> & { bindings: string | null })[]>`
    select collection_id as "collectionId", account_id as "accountId", bindings,
      begin_time at time zone 'utc' as begin, end_time at time zone 'utc' as end, last_block_id as "lastBlockId",
      complete_until at time zone 'utc' as "completeUntil", part_size as "partSize", record_count as "recordCount"
    from result_sets
    where id = ${id} and collection_id = ${collectionId} and (account_id is null or account_id = ${accountId})`;
  return row && { ...row, bindings: toBindings(parseStored(row.bindings)) };
}

interface PartStart extends Boundary {
  part: number;
}

/** The known start of this part, or else of the nearest one before it. The first part has none. */
export async function nearestStart(sql: Sql, resultId: string, part: number): Promise<PartStart | undefined> {
  const [row] = await sql<(BlockKey & { part: number; time: string })[]>`
    select part_number as part, after_label at time zone 'utc' as label, after_block_id as id,
      begin_time at time zone 'utc' as time
    from parapet_result_parts where result_set_id = ${resultId} and part_number <= ${part}::bigint
    order by part_number desc limit 1`;
  return row && { part: row.part, time: row.time, after: { label: row.label, id: row.id } };
}

/** A part's start never changes once stored, so deleting earlier blocks cannot make a client skip any. */
export async function noteStart(sql: Sql, resultId: string, { part, after, time }: PartStart): Promise<void> {
  await sql`
    insert into parapet_result_parts (result_set_id, part_number, after_label, after_block_id, begin_time)
    select id, ${part}::int, ${after.label}::timestamptz, ${after.id}::int, ${time}::timestamptz
    from result_sets where id = ${resultId}`.catch((error) => {
    if (!isUniqueViolation(error)) throw error;
  });
}

export async function forgetOldResults(sql: Sql): Promise<void> {
  for (let count = DELETE_BATCH_ROWS; count === DELETE_BATCH_ROWS; ) {
    ({ count } = await sql`
      delete from result_sets where id = any(array(
        select id from result_sets where date_created < now() - ${KEPT_HOURS}::int * interval '1 hour'
        limit ${DELETE_BATCH_ROWS}))`);
  }
}
