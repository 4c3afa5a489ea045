import { quote, Refusal } from '../../core/refusal.ts';
import { transaction } from '../../db/transaction.ts';
import type { Db, Fragment, Sql } from '../../platform/db.ts';
import { contains, orderBy, type Page, selectPage } from '../operations/lists.ts';
import { found } from '../operations/resources.ts';
import type { AssetKind } from '../values/asset-value.ts';
import { checkStatuses } from '../vocabularies.ts';
import { catalogueFor } from './catalogue.ts';
import type { BulkCheckResult, Check, CheckBulkChanges, CheckChanges, CheckQuery } from './schemas.ts';

/** The part of its catalogue that an asset lacks: all of it at first, and again after its kind changes. */
async function missingChecks(sql: Sql, assetId: number): Promise<ReturnType<typeof catalogueFor>> {
  const rows = await sql<{ kind: AssetKind; refs: string[] }[]>`
    select kind, array(select ref from tracker_checks where asset_id = ${assetId}) as refs
    from tracker_assets where id = ${assetId}`;
  const { kind, refs } = found(rows, 'asset', assetId);
  return catalogueFor(kind).filter(({ ref }) => !refs.includes(ref));
}

/** Creates an asset's checks. The transaction must hold the engagement's lock. */
async function openCatalogue(sql: Sql, pentestId: number, assetId: number): Promise<void> {
  const missing = await missingChecks(sql, assetId);
  if (missing.length === 0) return;
  await sql`
    insert into tracker_checks (pentest_id, asset_id, ref, category, title, guidance)
    select ${pentestId}, ${assetId}, entry->>'ref', entry->>'category', entry->>'title', entry->>'guidance'
    from jsonb_array_elements(${JSON.stringify(missing)}::text::jsonb) with ordinality missing (entry, place)
    order by place`;
}

/** A listing is a GET, so it takes the engagement's lock itself, and only when there is something to add. */
export async function openForListing(db: Db, pentestId: number, assetId: number): Promise<void> {
  if ((await missingChecks(db, assetId)).length === 0) return;
  await transaction(db, async (sql) => {
    const [changeable] = await sql`
      select id from tracker_pentests where id = ${pentestId} and status <> 'archived' for no key update`;
    if (changeable) await openCatalogue(sql, pentestId, assetId);
  });
}

function checkColumns(sql: Sql): Fragment {
  return sql`id, asset_id, ref, category, title, guidance, status, notes, updated_at`;
}

export function listChecks(sql: Sql, pentestId: number, query: CheckQuery): Promise<Page<Check>> {
  const { asset_id, q, status, category, ref, sort } = query;
  return selectPage(sql, query, {
    columns: checkColumns(sql),
    from: sql`tracker_checks`,
    where: [
      sql`pentest_id = ${pentestId}`,
      asset_id && sql`asset_id = ${asset_id}`,
      q && contains(sql, q, [sql`ref`, sql`category`, sql`title`, sql`guidance`, sql`notes`]),
      status && sql`status = any(${status}::text[])`,
      category && sql`lower(category) = any(${category}::text[])`,
      ref && sql`lower(ref) = any(${ref}::text[])`,
    ],
    order: orderBy(sql, sort, {
      asset_id: [sql`asset_id`, sql`id`],
      ref: [sql`ref collate "C"`, sql`id`],
      category: [sql`category collate "C"`, sql`id`],
      status: [sql`array_position(${[...checkStatuses]}::text[], status)`, sql`id`],
      updated_at: [sql`coalesce(updated_at, '-infinity')`, sql`id`],
      id: [sql`id`],
    }),
  });
}

function changeChecks(sql: Sql, ids: number[], changes: CheckChanges): Promise<Check[]> {
  return sql<Check[]>`
    with changed as (
      update tracker_checks set ${sql(changes)}, updated_at = statement_timestamp()
      where id = any(${ids}::bigint[]) returning ${checkColumns(sql)})
    select * from changed order by id`;
}

export async function getCheck(sql: Sql, id: number): Promise<Check> {
  const rows = await sql<Check[]>`select ${checkColumns(sql)} from tracker_checks where id = ${id}`;
  return found(rows, 'check', id);
}

export async function updateCheck(sql: Sql, id: number, changes: CheckChanges): Promise<Check> {
  if (Object.keys(changes).length === 0) return getCheck(sql, id);
  return found(await changeChecks(sql, [id], changes), 'check', id);
}

export async function updateChecks(
  sql: Sql,
  pentestId: number,
  assetId: number,
  { check_ids, category, ...changes }: CheckBulkChanges,
): Promise<BulkCheckResult> {
  await openCatalogue(sql, pentestId, assetId);
  const checks = await sql<Pick<Check, 'id' | 'category'>[]>`
    select id, category from tracker_checks where asset_id = ${assetId} order by id`;
  const inCategory = checks
    .filter((check) => !category || check.category.toLowerCase() === category.toLowerCase())
    .map(({ id }) => id);
  if (category && inCategory.length === 0) {
    const known = [...new Set(checks.map((check) => check.category))].join(', ');
    throw new Refusal('invalid', `category must be one of ${known}, not ${quote(category)}`);
  }
  const ids = inCategory.filter((id) => !check_ids || check_ids.includes(id));
  const items = await changeChecks(sql, ids, changes);
  return { updated: items.length, items };
}
