import { quote, Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import { deleteAssets } from '../assets/deletion.ts';
import { recordedWork } from '../assets/recorded-work.ts';
import type { Asset } from '../assets/schemas.ts';
import { createAsset, getAsset, requireNoExclusionLost } from '../assets/service.ts';
import type { Caller } from '../operations/caller.ts';
import { requireMayChangeScope } from '../scope/widening.ts';
import { type AssetKind, tryAssetValue } from '../values/asset-value.ts';
import { assetKinds } from '../vocabularies.ts';
import { upsertObservations } from './record.ts';
import type { Observation, PromotionInput } from './schemas.ts';
import { getObservation } from './service.ts';

function impliedKind({ kind, value }: Observation): AssetKind {
  const stated = kind === 'subdomain' ? 'domain' : assetKinds.find((assetKind) => assetKind === kind);
  // A word such as "nginx" is a well-formed host name, but hardly meant as one.
  const implied = stated ?? (/[.:]/.test(value) ? tryAssetValue(value)?.kind : undefined);
  if (implied && (stated || kind !== 'technology')) return implied;
  throw new Refusal(
    'invalid',
    `kind is required to promote this ${kind} observation: one of ${assetKinds.join(', ')}`,
  );
}

/** The observation stays, as the record of where and when the asset was found. */
export async function promote(sql: Sql, caller: Caller, input: PromotionInput): Promise<Asset> {
  const observation = await getObservation(sql, input.observation_id);
  return createAsset(sql, caller, observation.pentest_id, {
    kind: input.kind ?? impliedKind(observation),
    value: observation.value,
    scope: input.scope ?? 'undecided',
  });
}

export async function demote(sql: Sql, caller: Caller, id: number, parentId: number): Promise<Observation> {
  if (parentId === id) throw new Refusal('invalid', 'parent_asset_id must be another asset');
  const asset = await getAsset(sql, id);
  requireMayChangeScope(caller, asset.scope, 'undecided');
  await requireNoExclusionLost(sql, [asset], 'Demoting it');
  const work = await recordedWork(sql, caller, asset);
  if (work.length > 0) {
    throw new Refusal(
      'conflict',
      `Demoting ${quote(asset.value)} would lose recorded work: ${work.join(', ')}`,
    );
  }
  await deleteAssets(sql, caller, asset.pentest_id, [id]);
  const kind = asset.kind === 'domain' ? 'subdomain' : asset.kind;
  const { items } = await upsertObservations(sql, asset.pentest_id, [
    { asset_id: parentId, kind, value: asset.value, first_seen: asset.created_at },
  ]);
  return items[0] as Observation;
}
