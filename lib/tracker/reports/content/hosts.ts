import { MAX_ROWS } from '../limits.ts';
import { readKnownHosts } from './known-hosts.ts';
import type { Listed } from './listed.ts';
import { type LiveHost, liveHosts } from './live-hosts.ts';
import type { Reader } from './place-pages.ts';

export interface OpenPort {
  host: string;
  /** Such as 443/tcp. */
  port: string;
  service: string | null;
  software: string | null;
}

export interface Inventory {
  hosts: Listed<LiveHost>;
  ports: Listed<OpenPort>;
}

export async function readInventory(reader: Reader, pentestId: number): Promise<Inventory> {
  const { sql } = reader;
  const hosts = await liveHosts(await readKnownHosts(reader, pentestId));
  const shown: { host: string; label: string; id: number }[] = [];
  let total = 0;
  for (const { value, ports } of hosts) {
    for (const port of ports.slice(0, MAX_ROWS - shown.length)) shown.push({ host: value, ...port });
    total += ports.length;
  }
  const rows = await sql<(Pick<OpenPort, 'service' | 'software'> & { id: number })[]>`
    select id, service, concat_ws(' ', product, version) as software
    from tracker_ports where id = any(${shown.map(({ id }) => id)}::bigint[])`;
  const details = new Map(rows.map(({ id, ...detail }) => [id, detail]));
  const ports = shown.map(({ host, label, id }) => ({
    host,
    port: label,
    ...(details.get(id) ?? { service: null, software: null }),
  }));
  return {
    hosts: { rows: hosts.slice(0, MAX_ROWS), total: hosts.length },
    ports: { rows: ports, total },
  };
}
