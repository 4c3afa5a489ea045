import { quote, Refusal } from '../../core/refusal.ts';
import type { DeletionReply } from '../../db/delete-in-batches.ts';
import { BATCH_ROWS, deleteInBatches } from '../../db/delete-in-batches.ts';
import { reaching } from '../../db/pieces.ts';
import { equalsInOrder, preferIndexOrder } from '../../db/planner.ts';
import { lock, transaction } from '../../db/transaction.ts';
import type { Db, Fragment, Sql } from '../../platform/db.ts';
import { type AuditedCollection, auditedByName } from '../audit/record.ts';
import { EXCHANGE_AREA } from '../pieces.ts';
import { BLOCK_LABEL } from './blocks.ts';

interface ContentDeletion {
  collections: string[];
  /** Exclusive, as in a poll. */
  begin?: string | null;
  /** Inclusive. */
  end?: string | null;
  with_messages: boolean;
  dry_run: boolean;
}

/** Concurrent deletions could each leave a shared block to the other. Take this before any row lock. */
export function lockRemovals(sql: Sql): Promise<void> {
  return lock(sql, 'taxii 1 removals');
}

/** Deletes those of the blocks that no collection holds, and returns the ids of their inbox messages. */
async function deleteUnlinkedBlocks(sql: Sql, blockIds: number[]): Promise<number[]> {
  const blocks = await sql<{ inbox_message_id: number | null }[]>`
    delete from content_blocks b where id = any(${blockIds}::int[])
      and not exists (select from collection_to_content_block where content_block_id = b.id)
    returning inbox_message_id`;
  return [...new Set(blocks.flatMap((block) => block.inbox_message_id ?? []))];
}

/** Needs a transaction and `lockRemovals`. Also deletes the blocks and messages that nothing else uses. */
export async function deleteDataCollection(sql: Sql, id: number): Promise<void> {
  await sql`select from data_collections where id = ${id} for update`;
  for (let after = -(2 ** 31); ; ) {
    const links = await sql<{ id: number }[]>`
      delete from collection_to_content_block where collection_id = ${id} and content_block_id = any(array(
        select content_block_id from collection_to_content_block
        where collection_id = ${id} and content_block_id >= ${after} order by 1 limit ${BATCH_ROWS}))
      returning content_block_id as id`;
    if (links.length === 0) break;
    const blockIds = links.map((link) => link.id);
    await sql`
      delete from inbox_messages m where id = any(${await deleteUnlinkedBlocks(sql, blockIds)}::int[])
        and not exists (select from content_blocks where inbox_message_id = m.id)`;
    after = Math.max(...blockIds);
  }
  await sql`delete from data_collections where id = ${id}`;
}

/** A condition on a block. */
function isInWindow(sql: Sql, { begin, end }: ContentDeletion): Fragment {
  const label = sql.unsafe(BLOCK_LABEL);
  return sql`${begin ? sql`${label} > ${begin}::text::timestamptz` : sql`true`}
    and ${end ? sql`${label} <= ${end}::text::timestamptz` : sql`true`}`;
}

async function countInWindow(sql: Sql, collectionId: number, deletion: ContentDeletion): Promise<number> {
  let total = 0;
  for (let after = -(2 ** 31) - 1; ; ) {
    const [, [{ count, last }]] = await sql.batch([
      preferIndexOrder(sql),
      sql<[{ count: number; last: number | null }]>`
        select count((select true from content_blocks where id = link and ${isInWindow(sql, deletion)})), max(link) as last
        from (
          select content_block_id as link from collection_to_content_block
          where ${equalsInOrder(sql, sql`collection_id`, collectionId)} and content_block_id > ${after}::bigint
          order by collection_id, content_block_id limit ${BATCH_ROWS}) links`,
    ]);
    if (last === null) return total;
    total += count;
    after = last;
  }
}

async function deleteBatch(sql: Sql, collectionId: number, deletion: ContentDeletion): Promise<number> {
  await lockRemovals(sql);
  // Inbox writers lock the same row.
  await sql`select from data_collections where id = ${collectionId} for no key update`;
  const blocks = await sql<{ id: number }[]>`
    select b.id from content_blocks b join collection_to_content_block on content_block_id = b.id
    where collection_id = ${collectionId} and ${isInWindow(sql, deletion)} limit ${BATCH_ROWS}`;
  const blockIds = blocks.map(({ id }) => id);
  await sql`
    delete from collection_to_content_block
    where collection_id = ${collectionId} and content_block_id = any(${blockIds}::int[])`;
  // The last batch recounts, because a volume that OpenTAXII stored may be wrong.
  const volume =
    blockIds.length < BATCH_ROWS
      ? sql`(select count(*) from collection_to_content_block where collection_id = ${collectionId})`
      : sql`greatest(volume - ${blockIds.length}, 0)`;
  // `last_label` follows the clock, not the deleted labels: a sender's label may be centuries ahead.
  await sql`
    update data_collections set volume = ${volume}, last_label = greatest(last_label, clock_timestamp())
    where id = ${collectionId}`;

  const messageIds = await deleteUnlinkedBlocks(sql, blockIds);
  if (deletion.with_messages) {
    // Deleting a message cascades to its other blocks, so they are detached first.
    await sql`update content_blocks set inbox_message_id = null where inbox_message_id = any(${messageIds}::int[])`;
    await sql`delete from inbox_messages where id = any(${messageIds}::int[])`;
  }
  return blockIds.length;
}

/** Removes blocks from the named collections only. A block counts once for each collection. */
export async function deleteContent(
  db: Db,
  deletion: ContentDeletion,
  record: (sql: Sql, batch: { deleted: number }, collection: AuditedCollection) => Promise<void>,
): Promise<DeletionReply> {
  const found = await db<{ id: number; name: string }[]>`
    select id, name from data_collections where name = any(${deletion.collections}::text[]) order by id`;
  const unknown = deletion.collections.find((name) => !found.some((row) => row.name === name));
  if (unknown !== undefined)
    throw new Refusal('not_found', `There is no TAXII 1 collection ${quote(unknown)}`);

  if (deletion.dry_run) {
    let deleted = 0;
    for (const { id } of found) deleted += await countInWindow(db, id, deletion);
    return { deleted, more: false };
  }
  return deleteInBatches(found, (collection) =>
    transaction(reaching(db, [EXCHANGE_AREA]), async (sql) => {
      const deleted = await deleteBatch(sql, collection.id, deletion);
      if (deleted > 0) await record(sql, { deleted }, auditedByName(collection));
      return deleted;
    }),
  );
}
