import type { Sql } from '../../../platform/db.ts';
import type { ReportBlock } from '../document.ts';
import { MAX_ROWS } from '../limits.ts';
import { figures, headed, table } from '../wording.ts';

const MAX_IN_CELL = 8;

function shortList(items: string[], total = items.length): string {
  const more = total > MAX_IN_CELL ? ` and ${figures(total - MAX_IN_CELL)} more` : '';
  return items.slice(0, MAX_IN_CELL).join(', ') + more;
}

interface PortRow {
  host: string;
  port: number;
  protocol: string;
  service: string | null;
  software: string;
  total: number;
}

/** Those that answered, and are not out of scope. */
async function hosts(sql: Sql, pentestId: number): Promise<ReportBlock[]> {
  const rows = await sql<
    { value: string; names: string[]; ports: number; first_ports: string[]; total: number }[]
  >`
    select value, ports, total, array(select value from tracker_aliases where asset_id = shown.id order by 1) as names,
      array(select port || '/' || protocol from tracker_ports
        where pentest_id = ${pentestId} and host = shown.value and state = 'open'
        order by port, protocol limit ${MAX_IN_CELL}) as first_ports
    from (
      select max(id) as id, value, sum(ports)::bigint as ports, max(address) as address, count(*) over () as total
      from (
        select id, value, address, 0 as ports, reachability = 'up' as answers, effective_scope = 'out_of_scope' as excluded
        from tracker_assets where pentest_id = ${pentestId} and kind in ('ip', 'domain')
        union all select null, host, address, 1, true, false
        from tracker_ports where pentest_id = ${pentestId} and state = 'open') known
      group by value having bool_or(answers) and not bool_or(excluded) order by 4, value limit ${MAX_ROWS}) shown
    order by address, value`;
  return table(
    [
      { title: 'Host', width: 32, monospace: true },
      { title: 'Also known as', width: 32 },
      { title: 'Open ports', width: 36 },
    ],
    rows.map(({ value, names, ports, first_ports }) => [
      value,
      shortList(names),
      shortList(first_ports, ports) || 'None found',
    ]),
    rows[0]?.total,
  );
}

async function openPorts(sql: Sql, pentestId: number): Promise<ReportBlock[]> {
  const rows = await sql<PortRow[]>`
    select host, port, protocol, service, concat_ws(' ', product, version) as software, count(*) over () as total
    from tracker_ports where pentest_id = ${pentestId} and state = 'open' and host not in (
      select value from tracker_assets where pentest_id = ${pentestId} and effective_scope = 'out_of_scope')
    order by address, host, port, protocol limit ${MAX_ROWS}`;
  return table(
    [
      { title: 'Host', width: 32, monospace: true },
      { title: 'Port', width: 14, monospace: true },
      { title: 'Service', width: 18 },
      { title: 'Software', width: 36 },
    ],
    rows.map(({ host, port, protocol, service, software }) => [
      host,
      `${port}/${protocol}`,
      service,
      software,
    ]),
    rows[0]?.total,
  );
}

export async function appendixSection(sql: Sql, pentestId: number): Promise<ReportBlock[]> {
  return [
    ...headed('Live hosts', await hosts(sql, pentestId)),
    ...headed('Open ports', await openPorts(sql, pentestId)),
  ];
}
