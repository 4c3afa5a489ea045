import { preferIndexOrder } from '../db/planner.ts';
import type { Fragment, Sql } from '../platform/db.ts';
import { isWithin, noOtherVersion } from '../taxii/v2/selection.ts';
import { holderBatches, inForce } from '../taxii/v2/value-holders.ts';
import { HOST_TYPES } from '../taxii/values/named.ts';

const BATCH_OBJECTS = 500;

/** In the order in which their matches are listed. */
export const SEARCHED_TYPES = ['indicator', 'observed-data', ...HOST_TYPES, 'url'];

/** A collection as a link's account sees it at one instant. */
export interface Feed {
  collectionId: string;
  /** The highest TLP level that the account may see. */
  ceiling: number | undefined;
  now: string;
}

/** An object that the index offers. Only its JSON says whether it names one of the engagement's values. */
export interface Candidate {
  id: string;
  type: string;
  /** Left as text, because PostgreSQL cannot look inside JSON that holds `\u0000`. */
  json: string;
}

interface Holder extends Pick<Candidate, 'id' | 'type'> {
  pk: string;
  dateAdded: string;
}

/** A condition on the row `o`: the account may see it, and no later version `n` that `counts` is stored. */
export function isLatestShown(sql: Sql, { collectionId, ceiling }: Feed, counts: Fragment): Fragment {
  return sql`
    ${noOtherVersion(sql, collectionId, sql`n.version > o.version and ${counts}`)}
    and ${isWithin(sql, collectionId, ceiling)}`;
}

function inListedOrder(a: Holder, b: Holder): number {
  if (a.type !== b.type) return SEARCHED_TYPES.indexOf(a.type) - SEARCHED_TYPES.indexOf(b.type);
  return (a.dateAdded === b.dateAdded ? a.id < b.id : a.dateAdded < b.dateAdded) ? -1 : 1;
}

async function currentHolders(sql: Sql, feed: Feed, keys: number[]): Promise<Holder[]> {
  // By id, so that an object comes once even if it is revised between two batches.
  const holders = new Map<string, Holder>();
  const batches = await holderBatches(sql, [feed.collectionId], keys);
  for (const batch of batches.get(feed.collectionId) ?? []) {
    const [, rows] = await sql.batch([
      preferIndexOrder(sql),
      sql<Holder[]>`
        select o.pk, o.id, o.type, o.date_added as "dateAdded" from ${batch}
        where o.type = any(${SEARCHED_TYPES}::text[])
          and ${inForce(sql, feed.now)} and ${isLatestShown(sql, feed, sql`true`)}`,
    ]);
    for (const row of rows) holders.set(row.id, row);
  }
  return [...holders.values()].sort(inListedOrder);
}

/** The current objects that have one of the keys, by type and then in order of arrival. */
export async function* candidatesIn(sql: Sql, feed: Feed, keys: number[]): AsyncGenerator<Candidate[]> {
  const holders = await currentHolders(sql, feed, keys);
  for (let at = 0; at < holders.length; at += BATCH_OBJECTS) {
    const batch = holders.slice(at, at + BATCH_OBJECTS);
    const [, rows] = await sql.batch([
      preferIndexOrder(sql),
      sql<{ pk: string; json: string }[]>`
        select pk, serialized_data::text as json from opentaxii_stixobject
        where pk = any(${batch.map(({ pk }) => pk)}::uuid[])`,
    ]);
    const stored = new Map(rows.map(({ pk, json }) => [pk, json]));
    yield batch.flatMap(({ pk, id, type }) => {
      const json = stored.get(pk);
      return json ? { id, type, json } : [];
    });
  }
}
