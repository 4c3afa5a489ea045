import { quote, Refusal } from '../../core/refusal.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { relinkFindings } from '../findings/relink.ts';
import { findAssets, locate, noAssetWith } from '../hosts/locate.ts';
import type { Caller } from '../operations/caller.ts';
import { found } from '../operations/resources.ts';
import { addSightings } from '../provenance/sightings.ts';
import { preserveExcludedAddresses } from '../scope/kept-out.ts';
import { nextScopeTurn, overrides } from '../scope/marking-order.ts';
import { refreshScope } from '../scope/refresh.ts';
import { requireMayChangeScope } from '../scope/widening.ts';
import { type AssetKind, parseAssetValue } from '../values/asset-value.ts';
import { movePorts } from './move-ports.ts';
import { namesOf } from './recorded-work.ts';
import type { Asset, AssetChanges, AssetInput } from './schemas.ts';

export function assetColumns(sql: Sql): Fragment {
  return sql`id, pentest_id, kind, value, reachability, scope, effective_scope, notes, created_at`;
}

function isHost(kind: AssetKind): boolean {
  return kind === 'ip' || kind === 'domain';
}

export async function getAsset(sql: Sql, id: number): Promise<Asset> {
  return found(
    await sql<Asset[]>`select ${assetColumns(sql)} from tracker_assets where id = ${id}`,
    'asset',
    id,
  );
}

/** Within an engagement, a value is one asset or one alias. */
export async function requireUnused(sql: Sql, pentestId: number, value: string): Promise<void> {
  const [use] = await sql<{ role: string; id: number }[]>`
    select 'asset' as role, id from tracker_assets where pentest_id = ${pentestId} and value = ${value}
    union all
    select 'an alias of asset', asset_id from tracker_aliases where pentest_id = ${pentestId} and value = ${value}`;
  if (use) throw new Refusal('conflict', `${quote(value)} already exists as ${use.role} ${use.id}`);
}

/** An exclusion is lifted by marking its value, never as a side effect. */
export async function requireNoExclusionLost(sql: Sql, asset: Asset, change: string): Promise<void> {
  const lifts = `${quote(asset.value)} is out of scope. ${change} would lift`;
  if (asset.scope === 'out_of_scope')
    throw new Refusal('conflict', `${lifts} that exclusion; mark it undecided first`);
  if (asset.effective_scope !== 'out_of_scope') return;
  const [alias] = await sql<{ value: string }[]>`
    select value from tracker_aliases where asset_id = ${asset.id} limit 1`;
  if (alias)
    throw new Refusal(
      'conflict',
      `${lifts} the exclusion of its alias ${quote(alias.value)}; detach that first`,
    );
}

export async function createAsset(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  input: AssetInput,
): Promise<Asset> {
  const parsed = parseAssetValue(input.value, input.kind);
  requireMayChangeScope(caller, 'undecided', input.scope ?? 'undecided');
  await requireUnused(sql, pentestId, parsed.value);
  const { scope = 'undecided' } = input;
  const scope_turn = await nextScopeTurn(sql, pentestId, scope, overrides(caller, parsed, scope));
  const [{ id }] = await sql<[{ id: number }]>`
    insert into tracker_assets ${sql({ ...input, ...parsed, scope_turn, pentest_id: pentestId })} returning id`;
  await refreshScope(sql, pentestId, [parsed], scope === 'out_of_scope' ? [parsed] : []);
  return getAsset(sql, id);
}

export async function updateAsset(
  sql: Sql,
  caller: Caller,
  id: number,
  changes: AssetChanges,
): Promise<Asset> {
  const asset = await getAsset(sql, id);
  const { kind = asset.kind, value = asset.value, scope = asset.scope } = changes;
  const before = await locate(sql, asset.pentest_id, { asset_id: id });
  const after = changes.kind || changes.value ? parseAssetValue(value, kind) : before;
  const renamed = after.value !== before.value;

  if (renamed || kind !== asset.kind) {
    // For permissions, this removes the marking from one value and adds it to another.
    requireMayChangeScope(caller, asset.scope, 'undecided');
    requireMayChangeScope(caller, 'undecided', scope);
  } else requireMayChangeScope(caller, asset.scope, scope);
  if (renamed) await requireUnused(sql, asset.pentest_id, after.value);
  if ((renamed || after.host !== before.host) && !changes.scope)
    await requireNoExclusionLost(sql, asset, `Changing its ${renamed ? 'value' : 'kind'}`);
  if (renamed || kind !== asset.kind) await preserveExcludedAddresses(sql, asset.pentest_id);

  // An unchanged scope among other fields is a client echoing what it read, not a new marking.
  const stated = scope !== asset.scope || Object.keys(changes).length === 1 ? changes.scope : undefined;
  const isOverride = overrides(caller, after, stated);
  const isMarkedAnew = renamed || scope !== asset.scope || isOverride;
  const row = {
    ...{ ...changes, value: after.value, host: after.host, address: after.address },
    ...(isMarkedAnew && {
      scope_turn: await nextScopeTurn(sql, asset.pentest_id, scope, isOverride),
    }),
  };
  const facts = changes.reachability === asset.reachability ? {} : { reachability: changes.reachability };
  if (renamed || kind !== asset.kind || facts.reachability)
    await addSightings(sql, 'asset', null, [{ id, facts }]);
  await sql`update tracker_assets set ${sql(row)} where id = ${id}`;
  if (renamed) await relinkFindings(sql, caller, asset.pentest_id, before.value, after.value);
  if (renamed && isHost(asset.kind) && isHost(kind))
    await movePorts(sql, asset.pentest_id, before.value, after);
  if (kind !== asset.kind) {
    await sql`delete from tracker_checks where asset_id = ${id} and status = 'todo' and coalesce(notes, '') = ''`;
  }
  if (renamed || kind !== asset.kind || scope !== asset.scope) {
    const exclusions = [asset.scope, scope].includes('out_of_scope') ? [before, after] : [];
    await refreshScope(sql, asset.pentest_id, [before, after], exclusions);
  }
  return getAsset(sql, id);
}

/** Deletes an asset with what belongs to it. Findings stay, since a client may already cite them. */
export async function deleteAsset(sql: Sql, caller: Caller, id: number): Promise<void> {
  const asset = await getAsset(sql, id);
  const located = await locate(sql, asset.pentest_id, { asset_id: id });
  requireMayChangeScope(caller, asset.scope, 'undecided');
  await requireNoExclusionLost(sql, asset, 'Deleting it');
  await preserveExcludedAddresses(sql, asset.pentest_id);
  if (isHost(asset.kind)) {
    await sql`delete from tracker_ports where pentest_id = ${asset.pentest_id} and host in ${namesOf(sql, asset)}`;
  }
  await sql`delete from tracker_assets where id = ${asset.id}`;
  await refreshScope(sql, asset.pentest_id, [located]);
}

export async function deleteByValue(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  value: string,
): Promise<void> {
  const [asset] = await findAssets(sql, pentestId, [value]);
  if (!asset) throw new Refusal('not_found', noAssetWith(value));
  await deleteAsset(sql, caller, asset.id);
}
