import { Refusal } from '../../core/refusal.ts';
import { inBatches } from '../../db/batches.ts';
import type { Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import { OUT_OF_SCOPE, type Scope } from '../scope/decision.ts';
import { loadKeptOut } from '../scope/kept-out.ts';
import { nextScopeTurn } from '../scope/marking-order.ts';
import { assetsInRanges, refreshRanges, type ScopedAsset } from '../scope/refresh.ts';
import { requireMayChangeScope } from '../scope/widening.ts';
import { parseRange } from '../values/addresses.ts';
import { changeRange, declareRange } from './ranges.ts';
import type { Applied, ApplyInput, SavedRange } from './schemas.ts';

async function declareOrChange(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  input: ApplyInput,
): Promise<SavedRange> {
  const { cidr } = input.cidr;
  const [known] = await sql<{ id: number; scope: Scope }[]>`
    select id, scope from tracker_ip_ranges where pentest_id = ${pentestId} and cidr = ${cidr}`;
  if (!known) return declareRange(sql, caller, pentestId, input);
  requireMayChangeScope(caller, known.scope, input.scope);
  if (known.scope === 'out_of_scope' && input.scope !== 'out_of_scope') {
    throw new Refusal(
      'conflict',
      `${cidr} is out of scope, and apply never lifts an exclusion; change range ${known.id} with PATCH first`,
    );
  }
  return changeRange(sql, caller, known.id, input);
}

/** Declares a range and gives its marking to the known addresses inside it, never lifting an exclusion. */
export async function applyRange(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  input: ApplyInput,
): Promise<Applied> {
  const { warnings = [], ...range } = await declareOrChange(sql, caller, pentestId, input);
  const { scope } = range;
  const extent = [parseRange(range.cidr)];
  const unlike = (await assetsInRanges(sql, pentestId, extent)).filter(
    (asset) => asset.kind === 'ip' && asset.scope !== scope,
  );
  const keptOut = scope === 'in_scope' ? await loadKeptOut(sql, pentestId) : undefined;
  const whyPassed = (asset: ScopedAsset): string | undefined =>
    (keptOut ? asset.effective_scope : asset.scope) === 'out_of_scope' ? OUT_OF_SCOPE : keptOut?.why(asset);
  const members = unlike.filter((asset) => !whyPassed(asset));
  if (members.length > 0) {
    for (const member of members) requireMayChangeScope(caller, member.scope, scope);
    const turn = await nextScopeTurn(sql, pentestId, scope, false);
    for (const ids of inBatches(members.map(({ id }) => id)))
      await sql`update tracker_assets set scope = ${scope}, scope_turn = ${turn} where id = any(${ids}::bigint[])`;
    await refreshRanges(sql, pentestId, extent);
  }
  const passed_over = unlike
    .filter(whyPassed)
    .map((asset) => ({ value: asset.value, reason: `${asset.value} ${whyPassed(asset)}` }));
  return { range, updated: members.length, passed_over, warnings };
}
