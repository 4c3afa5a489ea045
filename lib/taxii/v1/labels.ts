import { reaching } from '../../db/pieces.ts';
import { equalsInOrder, preferIndexOrder } from '../../db/planner.ts';
import { transaction } from '../../db/transaction.ts';
import type { Db, Sql } from '../../platform/db.ts';
import { collectionAreas } from '../pieces.ts';
import { StatusError } from './status.ts';

// The server never assigns a label at or below a collection's `last_label`. The collection's row is also the
// write lock, held until the commit, so labels and block ids rise in commit order.

interface HighWaterMark {
  /** Every block that the server labelled up to here is committed. */
  label: string;
  /** Blocks that are committed later have higher ids. */
  blockId: number;
}

/** Locks the collections, and reserves the `count` microseconds after the returned instant as labels. */
export async function reserveLabels(sql: Sql, collectionIds: number[], count: number): Promise<string> {
  // In id order, or two messages to the same collections could deadlock.
  const locked = await sql`
    select id from data_collections where id = any(${collectionIds}::int[]) order by id for no key update`;
  if (locked.length < collectionIds.length) {
    throw new StatusError(
      'DESTINATION_COLLECTION_ERROR',
      'A destination has just been deleted; nothing was stored',
    );
  }
  const [{ base }] = await sql<[{ base: string }]>`
    update data_collections set last_label = base + ${count}::int * interval '1 microsecond'
    from (
      select greatest(max(last_label), clock_timestamp()) as base
      from data_collections where id = any(${collectionIds}::int[])) start
    where id = any(${collectionIds}::int[]) returning base`;
  return base;
}

/** Waits for the collection's writers, and raises `last_label` to now. Undefined if it was deleted. */
export function advanceHighWaterMark(db: Db, collectionId: number): Promise<HighWaterMark | undefined> {
  return transaction(reaching(db, collectionAreas(collectionId)), async (sql) => {
    const [, , [mark], [newest]] = await sql.batch([
      preferIndexOrder(sql),
      // A poll need not wait for the disk: after a crash the clock is past `last_label` anyway.
      sql`set local synchronous_commit = off`,
      sql<{ label: string }[]>`
        update data_collections set last_label = greatest(last_label, clock_timestamp())
        where id = ${collectionId} returning last_label as label`,
      sql<{ id: number }[]>`
        select content_block_id as id from collection_to_content_block
        where ${equalsInOrder(sql, sql`collection_id`, collectionId)}
        order by collection_id desc, content_block_id desc limit 1`,
    ]);
    return mark && { label: mark.label, blockId: newest?.id ?? 0 };
  });
}
