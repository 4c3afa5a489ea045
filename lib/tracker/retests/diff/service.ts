import type { Sql } from '../../../platform/db.ts';
import { getPentest } from '../../engagements/service.ts';
import type { Caller } from '../../operations/caller.ts';
import type { Pentest } from '../../operations/pentest.ts';
import { seesPentest } from '../../operations/visibility.ts';
import type { Diff, DiffQuery, FindingChange } from '../schemas.ts';
import { compareCopies, compareFindings } from './findings.ts';
import { compareNetworks, type NetworkChanges } from './network.ts';
import { ChangeTally, pageFrom } from './tally.ts';

/** The id of the engagement that this one retests, unless there is none or the caller may not see it. */
export async function visibleOriginal(
  sql: Sql,
  caller: Caller,
  { retest_of }: Pentest,
): Promise<number | undefined> {
  return retest_of !== null && (await seesPentest(sql, caller, retest_of)) ? retest_of : undefined;
}

export function diffOf(
  against: Diff['against'],
  { hosts, ports }: NetworkChanges,
  changes: FindingChange[],
  query: DiffQuery,
): Diff {
  const findings = new ChangeTally<FindingChange>(query.page * query.page_size);
  for (const change of changes) findings.add(change);
  return {
    against,
    limited: false,
    counts: { hosts: hosts.counts, ports: ports.counts, findings: findings.counts },
    hosts: pageFrom(hosts, query),
    ports: pageFrom(ports, query),
    findings: pageFrom(findings, query),
  };
}

/** The caller has checked that both engagements may be seen. */
export async function getDiff(
  sql: Sql,
  pentestId: number,
  againstId: number,
  query: DiffQuery,
): Promise<Diff> {
  const [{ id, code, name }, network, findings] = await Promise.all([
    getPentest(sql, againstId),
    compareNetworks(sql, pentestId, againstId, query.page * query.page_size),
    compareFindings(sql, pentestId, againstId),
  ]);
  return diffOf({ id, code, name }, network, findings, query);
}

/** Reads nothing of the original. A retest holds none of its ports, so only findings are compared. */
export async function getLimitedDiff(
  sql: Sql,
  pentestId: number,
  originalId: number,
  query: DiffQuery,
): Promise<Diff> {
  const network: NetworkChanges = { hosts: new ChangeTally(0), ports: new ChangeTally(0) };
  const against = { id: originalId, code: '', name: '' };
  return { ...diffOf(against, network, await compareCopies(sql, pentestId), query), limited: true };
}
