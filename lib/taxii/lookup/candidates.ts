import { Refusal } from '../../core/refusal.ts';
import { reaching } from '../../db/pieces.ts';
import { preferIndexOrder } from '../../db/planner.ts';
import type { JsonObject } from '../../formats/json/object.ts';
import { readingInTurns } from '../../http/read-turns.ts';
import type { Requester } from '../../http/work-queues.ts';
import type { Db, Fragment, Sql } from '../../platform/db.ts';
import { collectionAreas } from '../pieces.ts';
import { type CollectionAccess, ceilingFor } from '../v2/access.ts';
import { assignLevels } from '../v2/assign-levels.ts';
import { indexValues } from '../v2/index-values.ts';
import { objectListing } from '../v2/listings.ts';
import { LATEST, type ObjectFilter, type Paging } from '../v2/parameters.ts';
import { readPage } from '../v2/read-page.ts';
import { isWantedVersion } from '../v2/selection.ts';
import { holderBatches } from '../v2/value-holders.ts';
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

/** The ids of the wanted rows, in order of arrival. Refuses more than `room` of them. */
async function idsOf(sql: Sql, batches: Fragment[], isWanted: Fragment, room: number): Promise<string[]> {
  const found: { id: string; added: string }[] = [];
  for (const batch of batches) {
    const [, rows] = await sql.batch([
      preferIndexOrder(sql),
      sql<
        typeof found
      >`select o.id, o.date_added as added from ${batch} where o.date_added is not null and ${isWanted}`,
    ]);
    if (found.push(...rows) > room) throw tooManyMatches();
  }
  found.sort((a, b) => ((a.added === b.added ? a.id < b.id : a.added < b.added) ? -1 : 1));
  return [...new Set(found.map(({ id }) => id))];
}

/** A page at a time, so that large objects take bounded memory. */
async function* objectsOf(sql: Sql, collectionId: string, match: ObjectFilter): AsyncGenerator<JsonObject> {
  for (let paging = FROM_THE_START; ; ) {
    const page = await readPage(sql, { collectionId, match, paging, listing: objectListing, conditions: [] });
    if (!page) return;
    yield* JSON.parse(`[${new TextDecoder().decode(page.items)}]`);
    if (!page.more) return;
    paging = { ...paging, after: page.last };
  }
}

/** The latest versions that have one of the keys and that the caller may see, each collection's in order of arrival. */
export async function* candidatesFor(
  pool: Db,
  requester: Requester,
  collections: CollectionAccess[],
  valueKeys: number[],
): AsyncGenerator<Candidate> {
  const collectionIds = collections.map(({ collection }) => collection.id);
  const db = reaching(pool, collectionAreas(...collectionIds));
  const [reads, { signal }] = [readingInTurns(db, requester), requester.request];
  for (const id of collectionIds) await indexValues(db, id, signal);
  const holders = await holderBatches(reads, collectionIds, valueKeys);
  let room = MAX_MATCHES;
  for (const access of collections) {
    const { id: collectionId } = access.collection;
    const batches = holders.get(collectionId);
    if (!batches) continue;
    const match: ObjectFilter = { versions: LATEST, ceiling: ceilingFor(access.caller, access.collection) };
    if (match.ceiling !== undefined) await assignLevels(db, collectionId, signal);
    const found = await idsOf(reads, batches, isWantedVersion(reads, collectionId, match), room);
    room -= found.length;
    for (let at = 0; at < found.length; at += BATCH_OBJECTS) {
      const ids = found.slice(at, at + BATCH_OBJECTS);
      for await (const object of objectsOf(reads, collectionId, { ...match, ids })) yield { access, object };
    }
  }
}
