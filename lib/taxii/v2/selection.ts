import { equalsInOrder, plannerFence, preferIndexOrder } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { storedLevel } from '../tlp/levels.ts';
import type { ObjectFilter } from './parameters.ts';

const NEWEST_SPEC_VERSION = '2.1';

/** Given, or a column of the query. */
type CollectionId = string | Fragment;

/** The `from` and `where` of a subquery over the versions `n` of one object. Order it by id and version. */
export function versionsOf(sql: Sql, collectionId: CollectionId, id: Fragment | string): Fragment {
  return sql`opentaxii_stixobject n where n.collection_id = ${collectionId} and ${equalsInOrder(sql, sql`n.id`, id)}`;
}

/**
 * No other version `n` of the object `o` meets the condition. A page asks this of ids that lie all over an
 * index, so it uses the index of hashes, which is small enough to stay in memory.
 *
 * `came_first` records that no version was stored when a row arrived, so nothing is looked up while all of a
 * collection's rows have that flag. It cannot go stale: it is never changed, and other programs' rows lack it.
 */
export function noOtherVersion(sql: Sql, collectionId: CollectionId, condition: Fragment): Fragment {
  const other = sql`(
    select true from opentaxii_stixobject n
    where uuid_hash(n.collection_id) = uuid_hash(${collectionId}::uuid)
      and ${equalsInOrder(sql, sql`hashtext(n.id)`, sql`hashtext(o.id)`)}
      and n.collection_id = ${collectionId} and n.id = o.id and ${condition}
    order by hashtext(n.id), n.version limit 1)`;
  // Asked once for the whole query.
  const anyLaterArrival = sql`(
    select true from opentaxii_stixobject n where n.collection_id = ${collectionId} and n.came_first is not true
    order by n.id, n.version limit 1)`;
  return sql`case when o.came_first is not true or ${anyLaterArrival} then ${other} end is null`;
}

/** The TLP level of an object's latest version. */
export function latestLevel(sql: Sql, collectionId: CollectionId, id: Fragment): Fragment {
  return sql`(
    select ${storedLevel(sql, 'n')} from ${versionsOf(sql, collectionId, id)} and n.version is not null
    order by n.id desc, n.version desc limit 1)`;
}

/** A condition on the row `o`: neither it nor its object's latest version is above the ceiling. */
export function isWithin(sql: Sql, collectionId: CollectionId, ceiling: number | undefined): Fragment {
  if (ceiling === undefined) return sql`true`;
  const latest = latestLevel(sql, collectionId, sql`o.id`);
  return sql`
    case when ${storedLevel(sql, 'o')} > ${ceiling} then false
      when ${noOtherVersion(sql, collectionId, sql`n.version > o.version`)} then true else ${latest} <= ${ceiling} end`;
}

/** A condition on the row `o`: it is a wanted version, of a wanted level, and the reader may see it. */
export function isWantedVersion(sql: Sql, collectionId: CollectionId, match: ObjectFilter): Fragment {
  const { ceiling, levels, versions, specVersions } = match;
  const chosen = sql`${levels ? sql`o.tlp = any(${levels}::int[]) and` : sql``} ${isChosen(sql, collectionId, match)}`;
  if (ceiling === undefined) return chosen;
  const isLastAlone =
    versions !== 'all' && !versions.first && versions.instants.length === 0 && !specVersions;
  if (!isLastAlone) return sql`${isWithin(sql, collectionId, ceiling)} and ${chosen}`;
  // The usual request. One search for later versions checks both "latest" and the ceiling.
  return sql`
    ${storedLevel(sql, 'o')} <= ${ceiling} and ${levels ? sql`o.tlp = any(${levels}::int[])` : sql`true`}
    and ${isNewestSpec(sql, collectionId)}
    and ${noOtherVersion(sql, collectionId, sql`n.version > o.version and (n.spec_version = o.spec_version or ${storedLevel(sql, 'n')} > ${ceiling})`)}`;
}

function isNewestSpec(sql: Sql, collectionId: CollectionId): Fragment {
  return sql`(o.spec_version = ${NEWEST_SPEC_VERSION} or ${noOtherVersion(sql, collectionId, sql`n.spec_version > o.spec_version`)})`;
}

function isChosen(sql: Sql, collectionId: CollectionId, { versions, specVersions }: ObjectFilter): Fragment {
  const inWantedSpec = specVersions
    ? sql`o.spec_version = any(${specVersions}::text[])`
    : isNewestSpec(sql, collectionId);
  if (versions === 'all') return inWantedSpec;

  const competes = specVersions
    ? sql`n.spec_version = any(${specVersions}::text[])`
    : sql`n.spec_version = o.spec_version`;
  const { first, last, instants } = versions;
  const choices: Fragment[] = [];
  if (instants.length > 0) choices.push(sql`o.version = any(${instants}::timestamp[])`);
  if (first) choices.push(noOtherVersion(sql, collectionId, sql`n.version < o.version and ${competes}`));
  if (last) choices.push(noOtherVersion(sql, collectionId, sql`n.version > o.version and ${competes}`));
  return sql`(${choices.reduce((some, other) => sql`${some} or ${other}`)}) and ${inWantedSpec}`;
}

/** Whether the reader may see the object at all or, where only particular versions are wanted, in one of them. */
export async function isStored(
  sql: Sql,
  collectionId: string,
  id: string,
  { versions, ceiling }: ObjectFilter,
): Promise<boolean> {
  const isNamed =
    versions === 'all' || versions.first || versions.last
      ? sql`true`
      : sql`o.version = any(${versions.instants}::timestamp[])`;
  const [, rows] = await sql.batch([
    preferIndexOrder(sql),
    sql`
      select true from (select n.* from ${versionsOf(sql, collectionId, id)} order by n.id, n.version ${plannerFence(sql)}) o
      where ${isNamed} and ${isWithin(sql, collectionId, ceiling)} limit 1`,
  ]);
  return rows.length > 0;
}
