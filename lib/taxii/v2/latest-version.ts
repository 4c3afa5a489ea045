import type postgres from 'postgres';
import { perPool } from '../../db/per-pool.ts';
import { plannerFence } from '../../db/planner.ts';
import { sharedRead } from '../../db/shared-reads.ts';
import type { Db, Fragment } from '../../platform/db.ts';
import { storedLevel } from '../tlp/levels.ts';
import type { Position } from './cursor.ts';
import { objectListing } from './listings.ts';
import type { ObjectPage } from './pages.ts';
import { LATEST } from './parameters.ts';
import { isWantedVersion, versionsOf } from './selection.ts';

// Requests share this read, so a large object or a long history would hold up the others.
const MAX_STORED_BYTES = 16 * 1024;
const MAX_VERSIONS = 20;

interface Wanted {
  collectionId: string;
  id: string;
}

interface Version extends Wanted, Position {
  isChosen: boolean;
  /** Null unless it is chosen, and small. */
  items: ObjectPage['items'] | null;
  level: number;
}

/** The same for every request, so it is put together once. */
const selectionOf = perPool((sql): [Fragment, Fragment] => {
  const collectionId = sql`wanted.collection_id`;
  const isChosen = isWantedVersion(sql, collectionId, { versions: LATEST, ceiling: undefined });
  return [
    sql`
      o.collection_id as "collectionId", o.id, version, date_added as "dateAdded", is_chosen as "isChosen",
      ${storedLevel(sql, 'o')} as level, case when is_chosen and isfinite(date_added)
        and pg_column_size(serialized_data) <= ${MAX_STORED_BYTES} then ${objectListing.item(sql)} end as items`,
    sql`
      select *, ${isChosen} as is_chosen from (
        select n.* from ${versionsOf(sql, collectionId, sql`wanted.id`)}
        order by n.id desc, n.version desc limit ${MAX_VERSIONS + 1}) o
      ${plannerFence(sql)}`,
  ];
});

function selectVersions(sql: Db, asked: Wanted[]): postgres.PendingQuery<Version[]> {
  const wanted = [...new Map(asked.map((each) => [each.collectionId + each.id, each])).values()];
  const [columns, versions] = selectionOf(sql);
  return sql<Version[]>`
    select ${columns}
    from unnest(${wanted.map(({ collectionId }) => collectionId)}::uuid[], ${wanted.map(({ id }) => id)}::text[])
      wanted (collection_id, id), lateral (${versions}) o`;
}

/** Each object's versions, the latest first. */
const readVersions = sharedRead(selectVersions, (rows) => {
  const histories = new Map<string, Version[]>();
  for (const row of rows) {
    const key = row.collectionId + row.id;
    histories.set(key, [...(histories.get(key) ?? []), row]);
  }
  return histories;
});

/**
 * The page that `readPage` gives for one object without filters, to a reader who may see `level`. Undefined
 * unless that is the object's latest version alone, since only then does no other version's level matter.
 */
export async function readLatestVersion(
  db: Db,
  wanted: Wanted,
): Promise<(ObjectPage & { level: number }) | undefined> {
  const [last, ...earlier] = (await readVersions(db, wanted)).get(wanted.collectionId + wanted.id) ?? [];
  if (!last?.items || last.version === null) return undefined;
  if (earlier.length === MAX_VERSIONS || earlier.some(({ isChosen }) => isChosen)) return undefined;
  return { items: last.items, count: 1, firstAdded: last.dateAdded, last, more: false, level: last.level };
}
