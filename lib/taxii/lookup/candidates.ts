import { Refusal } from '../../core/refusal.ts';
import { preferIndexOrder, readByIndexes } from '../../db/planner.ts';
import type { JsonObject } from '../../formats/json/object.ts';
import type { Db } from '../../platform/db.ts';
import { type CollectionAccess, ceilingFor } from '../v2/access.ts';
import { assignLevels } from '../v2/assign-levels.ts';
import { indexValues } from '../v2/index-values.ts';
import { objectListing } from '../v2/listings.ts';
import { candidates, readPage } from '../v2/pages.ts';
import { LATEST, type ObjectFilter, type Paging } from '../v2/parameters.ts';
import { holdersOf } from '../v2/value-holders.ts';
import { MAX_MATCHES } from './limits.ts';

const BATCH_OBJECTS = 500;
const FROM_THE_START: Paging = { addedAfter: undefined, after: undefined, limit: BATCH_OBJECTS };

/** An object that the index offers. Only its JSON says whether it names a wanted value. */
export interface Candidate {
  access: CollectionAccess;
  object: JsonObject;
}

export function tooManyMatches(): Refusal {
  return new Refusal(
    'invalid',
    `These values find more than ${MAX_MATCHES} objects; look up fewer at once, or page through a collection with match[observable]`,
  );
}

/** Most collections hold none of the values, and need no search of their own. */
async function withHolders(db: Db, all: CollectionAccess[], keys: number[]): Promise<CollectionAccess[]> {
  for (const { collection } of all) await indexValues(db, collection.id);
  const rows = await readByIndexes(
    db,
    db<{ id: string }[]>`select distinct o.collection_id as id from ${holdersOf(db, keys)}`,
  );
  const ids = new Set(rows.map(({ id }) => id));
  return all.filter(({ collection }) => ids.has(collection.id));
}

async function idsOf(db: Db, collectionId: string, match: ObjectFilter, limit: number): Promise<string[]> {
  const [, rows] = await db.batch([
    preferIndexOrder(db),
    db<{ id: string }[]>`
      select o.id from ${candidates(db, { collectionId, match, paging: FROM_THE_START }, limit)}
      order by o.date_added, o.id, o.version limit ${limit}`,
  ]);
  return [...new Set(rows.map(({ id }) => id))];
}

/** A page at a time, so that large objects take bounded memory. */
async function* objectsOf(db: Db, collectionId: string, match: ObjectFilter): AsyncGenerator<JsonObject> {
  for (let paging = FROM_THE_START; ; ) {
    const page = await readPage(db, { collectionId, match, paging, item: objectListing.item(db) });
    if (!page) return;
    yield* JSON.parse(`[${new TextDecoder().decode(page.items)}]`);
    if (!page.more) return;
    paging = { ...paging, after: page.last };
  }
}

/** The latest versions that have one of the keys and that the caller may see, each collection's in order of arrival. */
export async function* candidatesFor(
  db: Db,
  collections: CollectionAccess[],
  valueKeys: number[],
): AsyncGenerator<Candidate> {
  let room = MAX_MATCHES;
  for (const access of await withHolders(db, collections, valueKeys)) {
    const { id: collectionId } = access.collection;
    const match: ObjectFilter = { versions: LATEST, ceiling: ceilingFor(access.caller, access.collection) };
    if (match.ceiling !== undefined) await assignLevels(db, collectionId);
    const found = await idsOf(db, collectionId, { ...match, valueKeys }, room + 1);
    room -= found.length;
    if (room < 0) throw tooManyMatches();
    for (let at = 0; at < found.length; at += BATCH_OBJECTS) {
      const ids = found.slice(at, at + BATCH_OBJECTS);
      for await (const object of objectsOf(db, collectionId, { ...match, ids })) yield { access, object };
    }
  }
}
