import { COSTLY_ROWS_PER_BATCH, collectBatches, inBatches, selectColumn } from '../../../db/batches.ts';
import { plannerFence, withoutIndex } from '../../../db/planner.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import { emptyAssets } from '../../assets/deletion.ts';
import { rebuildFromSightings } from '../../assets/rebuild.ts';
import { factsOf, hasSightings, type Subject, subjectTables } from '../../provenance/sightings.ts';
import type { UndoResult } from '../schemas.ts';
import { openSession } from '../write/session.ts';
import { writeSubdomains } from '../write/subdomains.ts';
import { inSight, keep, type Undo } from './outcome.ts';

function hasEdge(sql: Sql, subject: Subject): Fragment {
  const at = (end: string): Fragment =>
    sql`exists (select from tracker_edges where ${sql(`${end}_type`)} = ${subject} and ${sql(`${end}_id`)} = t.id ${plannerFence(sql)})`;
  return sql`(${at('from')} or ${at('to')})`;
}

/** Why the row `t` stays although no remaining import reported it, or null. */
function reasonToKeep(sql: Sql, subject: Subject): Fragment {
  const on = (table: string, matching = sql`true`): Fragment =>
    sql`exists (select from ${sql(table)} where asset_id = t.id and ${matching} ${plannerFence(sql)})`;
  // Another import's subdomain does not keep the asset, because it can move to another parent.
  const isMovable = sql`kind = 'subdomain' and import_id is not null and coalesce(notes, '') = ''
    and not ${hasEdge(sql, 'observation')} and not ${hasSightings(sql, 'observation', sql`s.import_id is null`)}`;
  const ofAsset = sql`
    when t.scope <> 'undecided' then 'its scope was marked'
    when ${on('tracker_aliases')} then 'it has aliases'
    when ${on('tracker_checks', sql`(status <> 'todo' or notes <> '')`)} then 'checks were recorded on it'
    when ${on('tracker_files')} then 'it has files'
    when ${on('tracker_api_endpoints')} then 'it has API endpoints'
    when exists (
      select from (select * from tracker_observations where asset_id = t.id ${plannerFence(sql)}) t where not (${isMovable}))
      then 'it has observations that stay'`;
  return sql`case
    when ${hasSightings(sql, subject, sql`s.import_id is null`)} then 'a person has changed it'
    ${subject === 'port' ? sql`` : sql`when t.notes <> '' then 'it has notes'`}
    ${subject === 'asset' ? ofAsset : sql``}
    when ${hasEdge(sql, subject)} then 'it has edges in the graph' end`;
}

function nameOf(sql: Sql, subject: Subject): Fragment {
  return subject === 'port' ? sql`host || ':' || port || '/' || protocol` : sql`left(value, 200)`;
}

/** Deletes the import's sightings and rebuilds the rows that others reported too. Returns the rows that only it brought. */
async function withdraw(undo: Undo, subject: Subject): Promise<number[]> {
  const { sql, pentestId, importId, result } = undo;
  const table = sql(subjectTables[subject]);
  const byImport = sql`s.import_id is not null`;
  const sightings = sql`from tracker_sightings where pentest_id = ${pentestId} and import_id = ${importId}`;
  const seen = [
    ...new Set(await selectColumn(sql, sql`select subject_id ${sightings} and subject = ${subject}`)),
  ];
  for (const ids of inBatches(seen)) {
    await sql`
      delete from tracker_sightings
      where subject = ${subject} and subject_id = any(${ids}::bigint[]) and ${withoutIndex(sql, 'import_id')} = ${importId}`;
    // A row passes to the next import that saw it.
    await sql`
      update ${table} t set import_id = (
        select import_id from tracker_sightings s where subject = ${subject} and subject_id = t.id and ${byImport} order by id limit 1)
      where id = any(${ids}::bigint[]) and ${withoutIndex(sql, 'import_id')} = ${importId} and ${hasSightings(sql, subject, byImport)}`;
  }
  const alone = await selectColumn(
    sql,
    sql`select id from ${table} where pentest_id = ${pentestId} and import_id = ${importId}`,
  );
  const isAlone = new Set(alone);
  for (const ids of inBatches(seen.filter((id) => !isAlone.has(id))))
    result.restored[`${subject}s`] += await rebuildFromSightings(sql, subject, ids);
  return alone;
}

/** Lists the rows that people have worked on as kept, and returns the ids of both kinds. */
async function splitByWork(
  undo: Undo,
  subject: Subject,
  ids: number[],
): Promise<{ untouched: number[]; kept: number[] }> {
  const { sql } = undo;
  const judge = (batch: number[]): Promise<UndoResult['kept']> => sql<UndoResult['kept']>`
    select * from (
      select ${subject}::text as type, id, pentest_id, null as finding_id,
        ${subject === 'observation' ? sql`asset_id` : sql`null`} as asset_id,
        ${nameOf(sql, subject)} as name, ${reasonToKeep(sql, subject)} as reason
      from ${sql(subjectTables[subject])} t where id = any(${batch}::bigint[]) ${plannerFence(sql)}) judged
    where reason is not null order by id`;
  const kept = await collectBatches(
    ids.toSorted((a, b) => a - b),
    judge,
  );
  keep(undo, kept);
  const keptIds = new Set(kept.map(({ id }) => id));
  return { untouched: ids.filter((id) => !keptIds.has(id)), kept: [...keptIds] };
}

async function remove(undo: Undo, subject: Subject, ids: number[]): Promise<void> {
  const { sql, result } = undo;
  for (const batch of inBatches(ids, subject === 'asset' ? COSTLY_ROWS_PER_BATCH : undefined)) {
    if (subject === 'asset') await emptyAssets(sql, batch);
    const removed = await sql<{ pentest_id: number }[]>`
      delete from ${sql(subjectTables[subject])} where id = any(${batch}::bigint[]) returning pentest_id`;
    result.removed[`${subject}s`] += inSight(undo, removed).length;
  }
}

/** Gives the rows that only this import brought and nobody has worked on. The rest lose what it said of them. */
async function release(undo: Undo, subject: Subject): Promise<number[]> {
  const { sql } = undo;
  const { untouched, kept } = await splitByWork(undo, subject, await withdraw(undo, subject));
  for (const ids of inBatches(kept)) {
    await sql`update ${sql(subjectTables[subject])} set import_id = null where id = any(${ids}::bigint[])`;
    await rebuildFromSightings(sql, subject, ids);
  }
  return untouched;
}

interface Orphans {
  import_id: number;
  source: string;
  seen: string;
  names: { name: string; data: unknown }[];
}

/** The subdomains that other imports recorded under these assets, oldest first. */
async function orphansBelow(sql: Sql, assetIds: number[]): Promise<Orphans[]> {
  const ids = await collectBatches(assetIds, (batch) =>
    selectColumn(sql, sql`select id from tracker_observations where asset_id = any(${batch}::bigint[])`),
  );
  const groups = await collectBatches(
    ids.sort((a, b) => a - b),
    (batch) => sql<Orphans[]>`
    select said.import_id, facts ->> 'source' as source, facts ->> 'last_seen' as seen,
      json_agg(json_build_object('name', value, 'data', facts -> 'data') order by t.id) as names
    from tracker_observations t, lateral (
      select import_id, facts from tracker_sightings where subject = 'observation' and subject_id = t.id
      union all select t.import_id, ${factsOf(sql, 'observation')} where not ${hasSightings(sql, 'observation')}) said
    where id = any(${batch}::bigint[]) group by 1, 2, 3`,
  );
  return groups.sort((a, b) => Date.parse(a.seen) - Date.parse(b.seen) || a.import_id - b.import_id);
}

/** A retest began with a copy of each asset, which has the retest's own time of creation. */
async function removeCopies(undo: Undo, assetIds: number[]): Promise<void> {
  const { sql, retestIds } = undo;
  if (retestIds.length === 0) return;
  const copies = await collectBatches(
    assetIds,
    (batch) => sql<{ id: number }[]>`
    select copy.id from tracker_pentests p, tracker_assets a, lateral (
      select id, created_at from tracker_assets where pentest_id = p.id and value = a.value ${plannerFence(sql)}) copy
    where p.id = any(${retestIds}::bigint[]) and a.id = any(${batch}::bigint[]) and copy.created_at = p.created_at`,
  );
  const copyIds = copies.map(({ id }) => id);
  await remove(undo, 'asset', (await splitByWork(undo, 'asset', copyIds)).untouched);
}

export async function undoInventory(undo: Undo): Promise<void> {
  const { sql, pentestId, author } = undo;
  await remove(undo, 'port', await release(undo, 'port'));
  await remove(undo, 'observation', await release(undo, 'observation'));
  const assetIds = await release(undo, 'asset');
  const orphans = await orphansBelow(sql, assetIds);
  await removeCopies(undo, assetIds);
  await remove(undo, 'asset', assetIds);

  for (const { import_id: importId, source, seen, names } of orphans) {
    const subdomains = names.map(({ name, data }) => {
      const { sources = [], ip } = data as { sources?: string[]; ip?: string };
      return { name, line: 0, sources, address: ip };
    });
    const session = openSession(sql, { pentestId, importId, source, author }, seen);
    await writeSubdomains(session, subdomains);
    undo.result.removed.assets = Math.max(0, undo.result.removed.assets - session.created.assets);
  }
}
