import assert from 'node:assert/strict';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import type { TestServer } from '../../support/server.ts';
import { trackerOf } from '../tracker.ts';
import { timed, type Workload } from '../workload.ts';

const [ASSETS, PORTS_EACH, FINDINGS] = [50_000, 4, 5000];

const SERVICES = [
  [22, 'ssh', 'OpenSSH'],
  [80, 'http', 'nginx'],
  [443, 'https', 'Apache httpd'],
  [5432, 'postgresql', 'PostgreSQL DB'],
].map(([port, name, product]) =>
  nmapPort(port, 'open', `<service name="${name}" product="${product}" version="1.2.3" method="probed"/>`),
);

async function largeEngagement(server: TestServer) {
  const call = await trackerOf(server);
  const { id } = await call('POST', '/pentests', { name: 'Large' });
  const hosts = Array.from({ length: ASSETS }, (_, n) =>
    nmapHost({ address: `198.18.${n >> 8}.${n & 255}`, ports: SERVICES }),
  );
  await call('POST', `/pentests/${id}/ingest`, nmapReport(hosts.join('\n')));
  await server.sql(`
    insert into tracker_findings (pentest_id, ref, title, severity, description, created_by)
    select ${id}, 'LARGE-' || n, 'Finding ' || n, 'medium', repeat('The service is out of date. ', 30), 'bench'
    from generate_series(1, ${FINDINGS}) n`);
  // Autovacuum would do this within a minute of the load.
  await server.sql('vacuum analyze');
  return { call, path: `/pentests/${id}` };
}

type Engagement = Awaited<ReturnType<typeof largeEngagement>>;

const page =
  (query: string, total: number) =>
  async ({ call, path }: Engagement) =>
    assert.equal((await call('GET', query.startsWith('/search') ? query : path + query)).total, total);

const declare =
  (cidr: string) =>
  async ({ call, path }: Engagement) => {
    const { id } = await call('POST', `${path}/ip-ranges`, { cidr, scope: 'in_scope' });
    await call('DELETE', `${path}/ip-ranges/${id}`);
  };

const requests: [name: string, description: string, run: (engagement: Engagement) => Promise<void>][] = [
  ['assets', 'A page of assets', page('/assets', ASSETS)],
  ['assets-last', 'The last page of assets', page('/assets?page=1000', ASSETS)],
  ['ports', 'A page of ports', page('/ports', ASSETS * PORTS_EACH)],
  ['ports-last', 'The last page of ports', page('/ports?page=4000', ASSETS * PORTS_EACH)],
  ['ports-q', 'A page of ports with q', page('/ports?q=openssh', ASSETS)],
  ['findings', 'A page of findings', page('/findings', FINDINGS)],
  [
    'summary',
    'The summary',
    async ({ call, path }) => assert.equal((await call('GET', `${path}/summary`)).counts.assets, ASSETS),
  ],
  ['search-rare', 'A search with 5 hits', page('/search?q=198.18.100.255', 1 + PORTS_EACH)],
  ['search-common', 'A search with 100,000 hits', page('/search?q=http', 2 * ASSETS)],
  ['range-24', 'Declare and remove a /24', declare('10.0.0.0/24')],
  ['range-8', 'Declare and remove a /8', declare('10.0.0.0/8')],
  ['range-v6', 'Declare and remove an IPv6 /32', declare('2001:db8::/32')],
];

export const largeEngagementRequests: Workload[] = requests.map(([name, description, run]) => ({
  name: `tracker-${name}`,
  description: `${description}, in a large engagement`,
  unit: 'ms',
  fixture: largeEngagement,
  prepare: async (_exchange, engagement: Engagement) => async () =>
    (await timed(() => run(engagement))).seconds * 1000,
}));
