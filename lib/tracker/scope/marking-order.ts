import type { Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import type { AssetValue } from '../values/asset-value.ts';
import type { Scope } from './decision.ts';
import { mayWiden } from './widening.ts';

// An address of an excluded name is let in only by a call that names it alone, after the exclusion.
// `scope_turn` gives that order, whatever the clock does.

/** The `scope_turn` of a marking that is made now. */
export async function turnFor(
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

/** Whether putting this one value in scope, even once more, lets it in past an excluded name. */
export function overrides(caller: Caller, { kind }: AssetValue, scope: Scope | undefined): boolean {
  return scope === 'in_scope' && kind === 'ip' && mayWiden(caller);
}
