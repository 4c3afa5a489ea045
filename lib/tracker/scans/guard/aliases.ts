import type { Sql } from '../../../platform/db.ts';
import { type Markings, scopeOf } from '../../scope/decision.ts';
import type { Ban } from './operator.ts';

const REASON = 'is an alias of an asset that is out of scope';

export interface ExcludedAliases extends Ban {
  whyNameIsClosed(name: string): string | undefined;
}

/** An alias has no scope of its own, but scanning it would reach the excluded asset that it stands for. */
export async function loadExcludedAliases(sql: Sql, pentestId: number): Promise<ExcludedAliases> {
  const assets = await sql<Markings['assets']>`
    select a.kind, l.value, a.effective_scope as scope
    from tracker_aliases l join tracker_assets a on a.id = l.asset_id
    where l.pentest_id = ${pentestId} and a.effective_scope = 'out_of_scope'`;
  const { decide, excluded } = scopeOf({ assets, ranges: [] });
  return {
    addresses: excluded,
    reason: REASON,
    whyNameIsClosed: (value) =>
      decide({ kind: 'domain', value, host: value, address: null }) === 'out_of_scope' ? REASON : undefined,
  };
}
