import { Refusal } from '../../core/refusal.ts';
import { COSTLY_ROWS_PER_BATCH, deleteChildren, inBatches, selectColumn } from '../../db/batches.ts';
import { plannerFence } from '../../db/planner.ts';
import type { Sql } from '../../platform/db.ts';
import { findAssets, noAssetWith } from '../hosts/locate.ts';
import type { Caller } from '../operations/caller.ts';
import { preserveExcludedAddresses } from '../scope/kept-out.ts';
import { refreshScope, type ScopedAsset } from '../scope/refresh.ts';
import { requireMayChangeScope } from '../scope/widening.ts';
import type { DeletedAssets } from './schemas.ts';
import { isHost, requireNoExclusionLost } from './service.ts';

/** Deletes what one batch of assets can have much of, so that their own deletion is short. */
export async function emptyAssets(sql: Sql, ids: number[]): Promise<void> {
  for (const table of ['tracker_observations', 'tracker_api_endpoints', 'tracker_files', 'tracker_aliases'])
    await deleteChildren(sql, table, 'asset_id', ids);
}

async function deletePorts(sql: Sql, pentestId: number, hosts: ScopedAsset[]): Promise<void> {
  const ids = await selectColumn(
    sql,
    sql`
    select p.id from (
      select unnest(${hosts.map(({ value }) => value)}::text[]) collate "C" as name
      union all select value from tracker_aliases where asset_id = any(${hosts.map(({ id }) => id)}::bigint[])) names,
    lateral (select id from tracker_ports where pentest_id = ${pentestId} and host = name ${plannerFence(sql)}) p`,
  );
  for (const batch of inBatches(ids)) await sql`delete from tracker_ports where id = any(${batch}::bigint[])`;
}

/** Deletes assets with what belongs to them. Findings stay, since a client may already cite them. */
export async function deleteAssets(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  ids: number[],
): Promise<DeletedAssets> {
  const assets = await sql<ScopedAsset[]>`
    select id, kind, value, host, case when address is not null then host end as address, scope, effective_scope
    from tracker_assets where id = any(${ids}::bigint[]) order by id`;
  for (const { scope } of assets) requireMayChangeScope(caller, scope, 'undecided');
  await requireNoExclusionLost(sql, assets, 'Deleting it');
  await preserveExcludedAddresses(sql, pentestId);
  for (const batch of inBatches(assets, COSTLY_ROWS_PER_BATCH)) {
    const batchIds = batch.map(({ id }) => id);
    await deletePorts(
      sql,
      pentestId,
      batch.filter(({ kind }) => isHost(kind)),
    );
    await emptyAssets(sql, batchIds);
    await sql`delete from tracker_assets where id = any(${batchIds}::bigint[])`;
  }
  await refreshScope(sql, pentestId, assets);
  return { deleted: assets.length, values: assets.map(({ value }) => value) };
}

export async function deleteByValue(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  value: string,
): Promise<void> {
  const [asset] = await findAssets(sql, pentestId, [value]);
  if (!asset) throw new Refusal('not_found', noAssetWith(value));
  await deleteAssets(sql, caller, pentestId, [asset.id]);
}
