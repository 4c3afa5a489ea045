import { Refusal } from '../../http/errors.ts';
import type { Sql } from '../../platform/db.ts';
import type { Caller } from '../identity/caller.ts';
import { parseRange } from './addresses.ts';
import type { Scope } from './decision.ts';
import { decideScope } from './load.ts';
import { changeRange, declareRange } from './ranges.ts';
import { assetsInRanges, refreshRanges } from './refresh.ts';
import type { Applied, ApplyInput, IpRange } from './schemas.ts';
import { requireMayRemark } from './widening.ts';

async function declareOrChange(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  input: ApplyInput,
): Promise<IpRange> {
  const [known] = await sql<{ id: number; scope: Scope }[]>`
    select id, scope from tracker_ip_ranges where pentest_id = ${pentestId} and cidr = ${input.cidr}`;
  if (!known) return declareRange(sql, caller, pentestId, input);
  requireMayRemark(caller, known.scope, input.scope);
  if (known.scope === 'out_of_scope' && input.scope !== 'out_of_scope') {
    throw new Refusal(
      'conflict',
      `${input.cidr} is out of scope, and apply never lifts an exclusion; change range ${known.id} with PATCH first`,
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
  const range = await declareOrChange(sql, caller, pentestId, input);
  const { scope } = range;
  const extent = [parseRange(range.cidr)];
  let members = (await assetsInRanges(sql, pentestId, extent)).filter(
    (asset) => asset.kind === 'ip' && asset.scope !== scope && asset.scope !== 'out_of_scope',
  );
  if (scope === 'in_scope') {
    const decisions = await decideScope(sql, pentestId, members);
    members = members.filter((_, index) => decisions[index] !== 'out_of_scope');
  }
  if (members.length > 0) {
    for (const member of members) requireMayRemark(caller, member.scope, scope);
    await sql`update tracker_assets set scope = ${scope} where id = any(${members.map(({ id }) => id)}::bigint[])`;
    await refreshRanges(sql, pentestId, extent);
  }
  return { range, updated: members.length };
}
