import { messageOf } from '../../core/errors.ts';
import { isDataRefused, isUniqueViolation } from '../../db/errors.ts';
import { requireRoom } from '../../db/room.ts';
import type { Db, Sql } from '../../platform/db.ts';
import { recordEvent, toActor } from '../audit/record.ts';
import { OPERATOR } from '../exchange.ts';
import { storeEntries } from '../v2/add-objects.ts';
import type { Poster } from '../v2/admission.ts';
import { requireCollection } from '../v2/collections.ts';
import type { PostTally } from '../v2/store-batch.ts';
import { writeCollection } from '../v2/write-lock.ts';
import type { Fetched } from './entries.ts';
import { type ClaimedFeed, holds, LeaseLost, renewLease } from './leases.ts';
import { forgetRefusals, type RefusedObject, recordRefusals } from './refusals.ts';

const utf8 = new TextDecoder();

export interface Page {
  objects: Fetched[];
  /** Where the source is read from once these are stored, as JSON. */
  checkpoint?: string | undefined;
  /** They were held, and counted as refused. */
  wereHeld?: boolean;
}

/** The operator, but no curator: a source must not change a member's objects, or lower a marking. */
async function posterOf(sql: Sql, collectionId: string): Promise<Poster> {
  const administrators = await sql<{ id: number }[]>`select id from accounts where is_admin`;
  return {
    caller: { ...OPERATOR, is_admin: false },
    collection: await requireCollection(sql, collectionId),
    actsFor: administrators.map(({ id }) => id),
  };
}

function refusalsOf(objects: Fetched[], { failures }: PostTally): RefusedObject[] {
  const failureOf = new Map(failures.map((failure) => [failure.entry, failure]));
  return objects.flatMap(({ entry, bytes }) => {
    const failure = entry.valid ? failureOf.get(entry) : { refused: entry.reason, awaits: undefined };
    if (!failure) return [];
    const { refused, awaits } = failure;
    const reason = awaits
      ? `Its marking "${awaits}" is not defined here, and this collection has a max_tlp; it is tried again when the definition arrives`
      : refused;
    return { object_id: entry.id, version: entry.versionText, reason, awaits, json: utf8.decode(bytes) };
  });
}

/** The objects, the refusals, the counts, the checkpoint and the audit entry: all or nothing. */
async function storeWhole(
  db: Db,
  feed: ClaimedFeed,
  { objects, checkpoint, wereHeld }: Page,
): Promise<number> {
  const valid = objects.map(({ entry }) => entry).filter((entry) => entry.valid);
  await requireRoom(db);
  return writeCollection(db, feed.collection_id, async (writer) => {
    const { sql } = writer;
    const poster = await posterOf(sql, feed.collection_id);
    const tally = await storeEntries(writer, poster, valid);
    // Only now, so that the feed's row is locked briefly.
    if (!(await renewLease(sql, feed))) throw new LeaseLost();
    const refusals = refusalsOf(objects, tally);
    const held = wereHeld ? objects.map(({ bytes }) => utf8.decode(bytes)) : [];
    const released = await forgetRefusals(sql, feed.id, held);
    const refused = (await recordRefusals(sql, feed.id, refusals)) - released;
    const { stored, firstStored } = tally;
    const unchanged = tally.successes.length - stored;
    await sql`
      update parapet_feeds set checkpoint = coalesce(${checkpoint ?? null}, checkpoint), stored = stored + ${stored},
        unchanged = unchanged + ${unchanged}, refused = refused + ${refused}
      where id = ${feed.id}`;
    if (stored === 0) return 0;
    await recordEvent(sql, toActor(OPERATOR, null, 'taxii2'), {
      action: 'feed.store',
      collection: poster.collection,
      details: {
        feed_id: feed.id,
        new: stored,
        unchanged,
        refused: refusals.length,
        objects: { new: firstStored },
      },
    });
    return stored;
  });
}

/** Halves a page until the object that the database refuses is alone. The checkpoint goes with the last part. */
async function storeInParts(db: Db, feed: ClaimedFeed, page: Page, error: unknown): Promise<number> {
  const { objects } = page;
  const [only] = objects;
  if (!only || !isDataRefused(error)) throw error;
  if (objects.length === 1) {
    const { id, versionText } = only.entry;
    const reason = `The database refused it: ${messageOf(error)}`;
    return storeWhole(db, feed, {
      ...page,
      objects: [{ ...only, entry: { valid: false, id, versionText, reason } }],
    });
  }
  const middle = objects.length >> 1;
  const first = await storePage(db, feed, {
    ...page,
    objects: objects.slice(0, middle),
    checkpoint: undefined,
  });
  return first + (await storePage(db, feed, { ...page, objects: objects.slice(middle) }));
}

/** Returns how many versions were new. No object stops it: each is stored, unchanged or refused. */
export async function storePage(db: Db, feed: ClaimedFeed, page: Page): Promise<number> {
  if (page.objects.length === 0) {
    const { count } = await db`
      update parapet_feeds set checkpoint = coalesce(${page.checkpoint ?? null}, checkpoint) where ${holds(db, feed)}`;
    if (count === 0) throw new LeaseLost();
    return 0;
  }
  // Another program, which does not take our lock, may store a version between the check and the insert.
  return storeWhole(db, feed, page)
    .catch((error: unknown) =>
      isUniqueViolation(error) ? storeWhole(db, feed, page) : Promise.reject(error),
    )
    .catch((error: unknown) => storeInParts(db, feed, page, error));
}
