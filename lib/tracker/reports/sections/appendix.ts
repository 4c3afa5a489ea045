import type { Sql } from '../../../platform/db.ts';
import type { ReportBlock } from '../document.ts';
import { readKnownHosts } from '../known-hosts.ts';
import { MAX_ROWS } from '../limits.ts';
import { type LiveHost, liveHosts } from '../live-hosts.ts';
import { formatCount, headed, table } from '../wording.ts';

const MAX_IN_CELL = 8;

function shortList(items: string[]): string {
  const more = items.length > MAX_IN_CELL ? ` and ${formatCount(items.length - MAX_IN_CELL)} more` : '';
  return items.slice(0, MAX_IN_CELL).join(', ') + more;
}

function hostsTable(hosts: LiveHost[]): ReportBlock[] {
  return table(
    [
      { title: 'Host', width: 32, monospace: true },
      { title: 'Also known as', width: 32 },
      { title: 'Open ports', width: 36 },
    ],
    hosts
      .slice(0, MAX_ROWS)
      .map(({ value, names, ports }) => [
        value,
        shortList(names),
        shortList(ports.map(({ label }) => label)) || 'None found',
      ]),
    hosts.length,
  );
}

async function portsTable(sql: Sql, hosts: LiveHost[]): Promise<ReportBlock[]> {
  const all = hosts.flatMap(({ value, ports }) => ports.map((port) => ({ host: value, port })));
  const shown = all.slice(0, MAX_ROWS);
  const rows = await sql<{ id: number; service: string | null; software: string }[]>`
    select id, service, concat_ws(' ', product, version) as software
    from tracker_ports where id = any(${shown.map(({ port }) => port.id)}::bigint[])`;
  const details = new Map(rows.map(({ id, service, software }) => [id, [service, software]]));
  return table(
    [
      { title: 'Host', width: 32, monospace: true },
      { title: 'Port', width: 14, monospace: true },
      { title: 'Service', width: 18 },
      { title: 'Software', width: 36 },
    ],
    shown.map(({ host, port }) => [host, port.label, ...(details.get(port.id) ?? [null, null])]),
    all.length,
  );
}

export async function appendixSection(sql: Sql, pentestId: number): Promise<ReportBlock[]> {
  const hosts = liveHosts(await readKnownHosts(sql, pentestId));
  return [...headed('Live hosts', hostsTable(hosts)), ...headed('Open ports', await portsTable(sql, hosts))];
}
