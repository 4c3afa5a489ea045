import type { Sql } from '../../../platform/db.ts';
import type { Pentest } from '../../engagements/schemas.ts';
import { getPentest } from '../../engagements/service.ts';
import type { Caller } from '../../identity/caller.ts';
import { visiblePentests } from '../../operations/visibility.ts';
import type { Diff, DiffQuery } from '../schemas.ts';
import { compareFindings } from './findings.ts';
import { compareNetworks } from './network.ts';
import { pageFrom, tallyOf } from './tally.ts';

/** The id of the engagement that this one retests, unless there is none or the caller may not see it. */
export async function visibleOriginal(
  sql: Sql,
  caller: Caller,
  { retest_of }: Pentest,
): Promise<number | undefined> {
  const [original] = await sql<{ id: number }[]>`
    select id from ${visiblePentests(sql, caller)} visible where id = ${retest_of}`;
  return original?.id;
}

/** The caller has checked that both engagements may be seen. */
export async function getDiff(
  sql: Sql,
  pentestId: number,
  againstId: number,
  query: DiffQuery,
): Promise<Diff> {
  const depth = query.page * query.page_size;
  const [{ id, code, name }, { hosts, ports }, findings] = await Promise.all([
    getPentest(sql, againstId),
    compareNetworks(sql, pentestId, againstId, depth),
    compareFindings(sql, pentestId, againstId).then((all) => tallyOf(all, depth)),
  ]);
  return {
    against: { id, code, name },
    counts: { hosts: hosts.counts, ports: ports.counts, findings: findings.counts },
    hosts: pageFrom(hosts, query),
    ports: pageFrom(ports, query),
    findings: pageFrom(findings, query),
  };
}
