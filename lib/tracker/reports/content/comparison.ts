import type { Sql } from '../../../platform/db.ts';
import { getPentest } from '../../engagements/service.ts';
import type { Caller } from '../../operations/caller.ts';
import type { Pentest } from '../../operations/pentest.ts';
import { compareFindings } from '../../retests/diff/findings.ts';
import { compareNetworks } from '../../retests/diff/network.ts';
import { diffOf, visibleOriginal } from '../../retests/diff/service.ts';
import type { Diff, FindingChange } from '../../retests/schemas.ts';
import { loadScope } from '../../scope/load.ts';
import { parseAssetValue } from '../../values/asset-value.ts';
import { MAX_ROWS } from '../limits.ts';

/** A retest beside its original. It is `hidden` from a caller who may not see the original. */
export type Comparison = { diff: Diff; findings: FindingChange[] } | 'hidden';

/** The hosts in scope. Where the engagement has put nothing in scope, all that it does not exclude. */
async function printableHosts(sql: Sql, pentestId: number): Promise<(host: string) => boolean> {
  const { decide, isDeclared } = await loadScope(sql, pentestId);
  return (host) => {
    const scope = decide(parseAssetValue(host));
    return scope === 'in_scope' || (scope === 'undecided' && !isDeclared);
  };
}

export async function readComparison(sql: Sql, caller: Caller, pentest: Pentest): Promise<Comparison | null> {
  if (pentest.retest_of === null) return null;
  const original = await visibleOriginal(sql, caller, pentest);
  if (original === undefined) return 'hidden';
  const findings = await compareFindings(sql, pentest.id, original, true);
  const isPrintable = await printableHosts(sql, pentest.id);
  const network = await compareNetworks(sql, pentest.id, original, MAX_ROWS, isPrintable);
  const diff = diffOf(await getPentest(sql, original), network, findings, { page: 1, page_size: MAX_ROWS });
  return { diff, findings };
}
