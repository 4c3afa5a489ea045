import { collectBatches, inBatches, selectColumn } from '../../../db/batches.ts';
import { plannerFence, withoutIndex } from '../../../db/planner.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import type { FindingRow } from '../row.ts';
import { type FindingEdit, PLACE_COLUMNS, PLACES_PER_BATCH } from './edit.ts';

/** A place as it was before a revision. */
type Snapshot = [placeId: number, revisionId: number];

/** The table `earlier`, with each place's `occurrence_id` and its snapshot `before`. */
function earlierTable(sql: Sql, snapshots: Snapshot[]): Fragment {
  const [places, revisions] = [snapshots.map(([id]) => id), snapshots.map(([, id]) => id)];
  return sql`(
    select p.* from unnest(${places}::bigint[], ${revisions}::bigint[]) as wanted (place, revision), lateral (
      select occurrence_id, before from tracker_revision_places
      where revision_id = wanted.revision and occurrence_id = wanted.place ${plannerFence(sql)}) p) earlier`;
}

function revertPlaces(edit: FindingEdit, snapshots: Snapshot[]): Promise<void> {
  const { sql } = edit;
  // Going back unmasks nothing.
  const columns = PLACE_COLUMNS.filter((column) => column !== 'location' && column !== 'unmasked_md5');
  return edit.updatePlaces(sql`
    update tracker_occurrences o set (${sql(columns)}) = (
      select ${sql(columns)} from jsonb_populate_record(null::tracker_occurrences, before))
    from ${earlierTable(sql, snapshots)} where o.id = occurrence_id`);
}

interface FirstChange {
  id: number;
  revision_id: number;
  /** Before it, the place stood for the affected asset. */
  implicit: boolean;
}

/** Sets each place to what it was before the first revision, from this one on, that changed it. */
export async function restorePlaces(edit: FindingEdit, revisionId: number): Promise<void> {
  const { sql, finding } = edit;
  const ids = (await edit.placeIds(sql`true`)).sort((a, b) => a - b);
  const changes = await collectBatches(
    ids,
    (batch) => sql<FirstChange[]>`
    select id, revision_id, before ->> 'location' is null and before ->> 'state' <> 'removed' as implicit
    from unnest(${batch}::bigint[]) as id, lateral (
      select * from (
        select revision_id, before from tracker_revision_places where occurrence_id = id ${plannerFence(sql)}) changes
      where revision_id >= ${revisionId} and revision_id < ${edit.revisionId} order by revision_id limit 1) first`,
  );
  for (const batch of inBatches(changes, PLACES_PER_BATCH))
    await revertPlaces(
      edit,
      batch.map(({ id, revision_id }) => [id, revision_id]),
    );
  // The place that stood for the affected asset may have been given a location since.
  const implicit = changes.find((change) => change.implicit);
  if (!implicit) return;
  const isFree = sql`not exists (select from tracker_occurrences where finding_id = ${finding.id} and location is null)`;
  await edit.setPlacesById([implicit.id], sql`location = null`, isFree);
}

async function locationsIn(sql: Sql, findingIds: number[]): Promise<Set<string | null>> {
  const locations = new Set<string | null>();
  for (const id of findingIds) {
    const own = await selectColumn<string | null>(
      sql,
      sql`
      select coalesce(location, (select affected_asset from tracker_findings where id = ${id}))
      from tracker_occurrences where finding_id = ${id} and state <> 'removed'`,
    );
    for (const location of own) if (location !== null) locations.add(location);
  }
  return locations;
}

/** Reverts the places that only this source gave the target, unless someone or a scan has touched them since. */
async function takeBackPlaces(edit: FindingEdit, source: FindingRow): Promise<number[]> {
  const { sql, finding } = edit;
  const [merge] = await sql<{ id: number; created_at: string }[]>`
    select id, created_at from tracker_revisions where finding_id = ${finding.id} and ${source.id} = any(merged)
    order by id desc limit 1`;
  if (!merge) return [];
  const theirs = await locationsIn(sql, [source.id]);
  const otherIds = await selectColumn(
    sql,
    sql`select id from tracker_findings where merged_into = ${finding.id}`,
  );
  const others = await locationsIn(sql, otherIds);
  const merged = await selectColumn(
    sql,
    sql`select occurrence_id from tracker_revision_places where revision_id = ${merge.id}`,
  );
  const untouched = await collectBatches(
    merged,
    (batch) => sql<{ id: number; location: string | null }[]>`
    select id, location from tracker_occurrences o where id = any(${batch}::bigint[])
      and not exists (select from tracker_revision_places where occurrence_id = o.id and ${withoutIndex(sql, 'revision_id')} > ${merge.id} ${plannerFence(sql)})
      and not exists (
        select from tracker_results where occurrence_id = o.id and imported_at > ${merge.created_at}::text::timestamptz ${plannerFence(sql)})`,
  );
  const ids = untouched
    .filter(({ location }) => theirs.has(location) && !others.has(location))
    .map(({ id }) => id);
  for (const batch of inBatches(ids, PLACES_PER_BATCH))
    await revertPlaces(
      edit,
      batch.map((id) => [id, merge.id]),
    );
  return ids;
}

function resultsAt(sql: Sql, placeIds: number[]): Promise<{ id: number; number: number }[]> {
  return collectBatches(
    placeIds,
    (batch) => sql<{ id: number; number: number }[]>`
    select occurrence_id as id, number from tracker_results where occurrence_id = any(${batch}::bigint[])`,
  );
}

/** Takes a merged finding's places and results out of its target, where nobody has decided on them since. */
export async function splitOff(edit: FindingEdit, source: FindingRow): Promise<void> {
  const { sql } = edit;
  const reverted = await takeBackPlaces(edit, source);
  const undecided = await edit.placeIds(sql`state in ('proposed', 'removed')`);
  const sourcePlaces = await selectColumn(
    sql,
    sql`select id from tracker_occurrences where finding_id = ${source.id}`,
  );
  const theirs = new Set((await resultsAt(sql, sourcePlaces)).map(({ number }) => number));
  const results = await resultsAt(sql, [...new Set([...reverted, ...undecided])]);
  for (const batch of inBatches(results.filter(({ number }) => theirs.has(number))))
    await sql`
      delete from tracker_results r
      using json_to_recordset(${JSON.stringify(batch)}::text::json) as copy (id bigint, number bigint)
      where r.occurrence_id = copy.id and r.number = copy.number`;
  await edit.setPlacesById(
    undecided,
    sql`state = 'removed'`,
    sql`state = 'proposed' and not by_hand and not exists (select from tracker_results where occurrence_id = o.id ${plannerFence(sql)})`,
  );
}
