import { quote, Refusal } from '../../core/refusal.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { relinkFindings } from '../findings/relink.ts';
import { locate } from '../hosts/locate.ts';
import type { Caller } from '../operations/caller.ts';
import { found } from '../operations/resources.ts';
import { addSightings } from '../provenance/sightings.ts';
import { loadKeptOut, preserveExcludedAddresses } from '../scope/kept-out.ts';
import { nextScopeTurn, overrides } from '../scope/marking-order.ts';
import { refreshScope } from '../scope/refresh.ts';
import { requireMayChangeScope } from '../scope/widening.ts';
import { type AssetKind, parseAssetValue } from '../values/asset-value.ts';
import { movePorts } from './move-ports.ts';
import type { Asset, AssetChanges, AssetInput, CreatedAsset } from './schemas.ts';

export function assetColumns(sql: Sql): Fragment {
  return sql`id, pentest_id, kind, value, reachability, scope, effective_scope, notes, created_at`;
}

export function isHost(kind: AssetKind): boolean {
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
  const [use] = await sql<{ alias_of: string | null }[]>`
    select null as alias_of from tracker_assets where pentest_id = ${pentestId} and value = ${value}
    union all
    select (select value from tracker_assets where id = asset_id) from tracker_aliases
    where pentest_id = ${pentestId} and value = ${value}`;
  if (!use) return;
  throw new Refusal(
    'conflict',
    use.alias_of === null
      ? `The asset ${quote(value)} already exists`
      : `${quote(value)} already exists as an alias of ${quote(use.alias_of)}`,
  );
}

/** An exclusion is lifted by marking its value, never as a side effect. */
export async function requireNoExclusionLost(
  sql: Sql,
  assets: Pick<Asset, 'id' | 'value' | 'scope' | 'effective_scope'>[],
  change: string,
): Promise<void> {
  const refusal = (value: string, what: string): Refusal =>
    new Refusal('conflict', `${quote(value)} is out of scope. ${change} would lift ${what}`);
  const marked = assets.find(({ scope }) => scope === 'out_of_scope');
  if (marked) throw refusal(marked.value, 'that exclusion; mark it undecided first');
  const covered = assets.filter(({ effective_scope }) => effective_scope === 'out_of_scope');
  if (covered.length === 0) return;
  const [alias] = await sql<{ value: string; owner: string }[]>`
    select value, (select value from tracker_assets where id = asset_id) as owner from tracker_aliases
    where asset_id = any(${covered.map(({ id }) => id)}::bigint[]) limit 1`;
  if (alias)
    throw refusal(alias.owner, `the exclusion of its alias ${quote(alias.value)}; detach that first`);
}

export async function createAsset(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  { keep_exclusions, ...input }: AssetInput,
): Promise<CreatedAsset> {
  const parsed = parseAssetValue(input.value, input.kind);
  requireMayChangeScope(caller, 'undecided', input.scope ?? 'undecided');
  await requireUnused(sql, pentestId, parsed.value);
  const yields = keep_exclusions && input.scope === 'in_scope';
  const whyKeptOut = yields && (await loadKeptOut(sql, pentestId)).reasons.get(parsed.value);
  const scope = whyKeptOut ? 'undecided' : (input.scope ?? 'undecided');
  const scope_turn = await nextScopeTurn(sql, pentestId, scope, !yields && overrides(caller, parsed, scope));
  const [{ id }] = await sql<[{ id: number }]>`
    insert into tracker_assets ${sql({ ...input, ...parsed, scope, scope_turn, pentest_id: pentestId })} returning id`;
  await refreshScope(sql, pentestId, [parsed], scope === 'out_of_scope' ? [parsed] : []);
  return {
    ...(await getAsset(sql, id)),
    ...(whyKeptOut && { passed_over: `${parsed.value} ${whyKeptOut}` }),
  };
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
    await requireNoExclusionLost(sql, [asset], `Changing its ${renamed ? 'value' : 'kind'}`);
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
