import type { Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import type { AssetValue } from '../values/asset-value.ts';
import type { Scope } from './decision.ts';
import { mayWiden } from './widening.ts';

// An address of an excluded name is allowed only if a later request put that address alone in scope.
// `scope_turn` is a counter that records this order without relying on the clock.

/** The `scope_turn` of a marking that is made now. */
export async function nextScopeTurn(
  sql: Sql,
  pentestId: number,
  scope: Scope,
  isNamed: boolean,
): Promise<number | null> {
  if (scope === 'undecided' || (scope === 'in_scope' && !isNamed)) return null;
  const [{ turn }] = await sql<[{ turn: number }]>`
    select coalesce(max(scope_turn), 0) + 1 as turn from tracker_assets
    where pentest_id = ${pentestId} and scope_turn is not null`;
  return turn;
}

/** Whether marking this one value in scope, even again, overrides the exclusion of a name for it. */
export function overrides(caller: Caller, { kind }: AssetValue, scope: Scope | undefined): boolean {
  return scope === 'in_scope' && kind === 'ip' && mayWiden(caller);
}
