import type { Sql } from '../../../platform/db.ts';
import type { Pentest } from '../../engagements/schemas.ts';
import { getPentest } from '../../engagements/service.ts';
import type { Caller } from '../../identity/caller.ts';
import type { Page } from '../../operations/lists.ts';
import { visiblePentests } from '../../operations/visibility.ts';
import { changeKinds } from '../../vocabularies.ts';
import { ProbeHistory } from '../probes.ts';
import type { ChangeCounts, ChangeKind, Diff, DiffQuery } from '../schemas.ts';
import { compareFindings } from './findings.ts';
import { compareHosts } from './hosts.ts';
import { comparePorts } from './ports.ts';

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

function countsOf(items: { change: ChangeKind }[]): ChangeCounts {
  const counts = { new: 0, changed: 0, gone: 0, not_scanned: 0, unchanged: 0 };
  for (const { change } of items) counts[change]++;
  return counts;
}

function pageFrom<Item extends { change: ChangeKind }>(
  all: Item[],
  { change, page, page_size }: DiffQuery,
): Page<Item> {
  const wanted = changeKinds.filter((kind) => (change ? change.includes(kind) : kind !== 'unchanged'));
  const items = wanted.flatMap((kind) => all.filter((item) => item.change === kind));
  return {
    items: items.slice((page - 1) * page_size, page * page_size),
    total: items.length,
    page,
    page_size,
  };
}

/** The caller has checked that both engagements may be seen. */
export async function getDiff(
  sql: Sql,
  pentestId: number,
  againstId: number,
  query: DiffQuery,
): Promise<Diff> {
  const [{ id, code, name }, before, after, findings] = await Promise.all([
    getPentest(sql, againstId),
    ProbeHistory.load(sql, againstId),
    ProbeHistory.load(sql, pentestId),
    compareFindings(sql, pentestId, againstId),
  ]);
  const ports = await comparePorts(sql, pentestId, againstId, { before, after });
  const hosts = await compareHosts(sql, pentestId, againstId, { before, after }, ports);
  return {
    against: { id, code, name },
    counts: { hosts: countsOf(hosts), ports: countsOf(ports), findings: countsOf(findings) },
    hosts: pageFrom(hosts, query),
    ports: pageFrom(ports, query),
    findings: pageFrom(findings, query),
  };
}
