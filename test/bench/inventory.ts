import type { TestServer } from '../support/server.ts';

export const PORTS_EACH = 4;

const addresses = (hosts: number) =>
  `(select '198.18.0.0'::inet + n as a, n from generate_series(0, ${hosts - 1}) n) hosts`;

/** The assets that an import of so many hosts leaves. */
export function insertHosts(server: TestServer, pentestId: number, hosts: number) {
  return server.sql(`
    insert into tracker_assets (pentest_id, kind, value, host, address, reachability)
    select ${pentestId}, 'ip', host(a), host(a), a, 'up' from ${addresses(hosts)}`);
}

/** Their ports, as a scan on that day leaves them. `version` is SQL, and may use the host's number `n`. */
export function insertPorts(
  server: TestServer,
  pentestId: number,
  hosts: number,
  day: string,
  version: string,
) {
  return server.sql(`
    insert into tracker_ports (
      pentest_id, host, address, port, protocol, state, service, product, version, scripts,
      identified_at, first_seen, last_seen)
    select ${pentestId}, host(a), a, port, 'tcp', 'open', service, product, ${version}, '{}', at, at, at
    from ${addresses(hosts)}, cast('${day}Z' as timestamptz) at, (values
      (22, 'ssh', 'OpenSSH'), (80, 'http', 'nginx'), (443, 'https', 'Apache httpd'),
      (5432, 'postgresql', 'PostgreSQL DB')) services (port, service, product)
    order by n, port;
    insert into tracker_probes (pentest_id, kind, ports, targets)
    select ${pentestId}, kind, ports, json_agg(json_build_array(host(a), ${Date.parse(day)}))::text
    from ${addresses(hosts)}, (values ('answered', ''), ('tcp', '1-10000')) probes (kind, ports)
    group by kind, ports`);
}
