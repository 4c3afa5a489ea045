import { plannerFence } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { addSightings, type ImportIds } from '../provenance/sightings.ts';
import { mergePort, type PortFacts } from './merge.ts';

interface WriteCounts {
  created: number;
  updated: number;
}

function keyOf({ host, port, protocol }: PortFacts): string {
  return `${host} ${port} ${protocol}`;
}

function factColumns(sql: Sql): Fragment {
  return sql`
    host, address, port, protocol, state, service, product, version, extra_info, scripts,
    identified_at, first_seen, last_seen`;
}

function asRows(sql: Sql, ports: PortFacts[]): Fragment {
  return sql`json_populate_recordset(null::tracker_ports, ${JSON.stringify(ports)}::text::json)`;
}

/** Merges one batch of reported ports into the stored ones. Needs the engagement's lock. */
export async function recordPorts(
  sql: Sql,
  { pentestId, importId }: ImportIds,
  reported: PortFacts[],
): Promise<WriteCounts> {
  const hosts = [...new Set(reported.map((port) => port.host))];
  const stored = await sql<(PortFacts & { id: number })[]>`
    select p.* from unnest(${hosts}::text[]) as wanted (name), lateral (
      select id, ${factColumns(sql)} from tracker_ports where pentest_id = ${pentestId} and host = wanted.name ${plannerFence(sql)}) p`;
  const before = new Map(stored.map((port) => [keyOf(port), port]));

  const reportsOf = new Map<string, [PortFacts, ...PortFacts[]]>();
  for (const port of reported) {
    const key = keyOf(port);
    if (!reportsOf.get(key)?.push(port)) reportsOf.set(key, [port]);
  }

  const seenBefore = reported.flatMap((port) => {
    const { host, address, port: number, protocol, ...facts } = port;
    const known = before.get(keyOf(port));
    return known ? { id: known.id, facts } : [];
  });
  await addSightings(sql, 'port', importId, seenBefore);

  const created: PortFacts[] = [];
  const changed: PortFacts[] = [];
  for (const [key, reports] of reportsOf) {
    const known = before.get(key);
    const port = mergePort(known ? [known, ...reports] : reports);
    if (!known) created.push(port);
    else if (!samePort(known, port)) changed.push(port);
  }
  if (created.length > 0) {
    await sql`
      insert into tracker_ports (pentest_id, import_id, ${factColumns(sql)})
      select ${pentestId}, ${importId}, ${factColumns(sql)} from ${asRows(sql, created)}`;
  }
  if (changed.length > 0) {
    await sql`
      update tracker_ports p set
        state = n.state, service = n.service, product = n.product, version = n.version, extra_info = n.extra_info,
        scripts = n.scripts, identified_at = n.identified_at, first_seen = n.first_seen, last_seen = n.last_seen
      from ${asRows(sql, changed)} n where p.id = n.id`;
  }
  return { created: created.length, updated: changed.length };
}

function samePort({ scripts, ...known }: PortFacts, merged: PortFacts): boolean {
  return (
    Object.entries(known).every(([field, value]) => merged[field as keyof PortFacts] === value) &&
    Object.entries(merged.scripts).every(([name, output]) => scripts[name] === output)
  );
}
