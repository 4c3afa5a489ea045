import assert from 'node:assert/strict';
import type { TestServer } from '../../support/server.ts';
import { insertHosts, insertPorts, PORTS_EACH } from '../inventory.ts';
import { counted, SCALE } from '../scale.ts';
import { trackerOf } from '../tracker.ts';
import { timed, type Workload } from '../workload.ts';

const [ASSETS, FINDINGS] = [50_000 * SCALE, 5000 * SCALE];
const MAP_ASSETS = 50_000;
const HEAP_MB = 512;

/** As a bulk import leaves it: no statistics and no visibility map. */
async function freshEngagement(server: TestServer) {
  const call = await trackerOf(server);
  const { id } = await call('POST', '/pentests', { name: 'Large' });
  for (const table of ['assets', 'ports', 'findings', 'occurrences'])
    await server.sql(`alter table tracker_${table} set (autovacuum_enabled = off)`);
  await insertHosts(server, id, ASSETS);
  await insertPorts(server, id, ASSETS, '2024-01-01', `'1.2.3'`);
  await server.sql(`
    insert into tracker_findings (pentest_id, ref, title, severity, description, created_by)
    select ${id}, 'LARGE-' || n, 'Finding ' || n, 'medium', repeat('The service is out of date. ', 30), 'bench'
    from generate_series(1, ${FINDINGS}) n;
    insert into tracker_occurrences (pentest_id, finding_id, position, state, by_hand)
    select pentest_id, id, 0, 'confirmed', true from tracker_findings where pentest_id = ${id} order by id`);
  return { call, path: `/pentests/${id}` };
}

/** As it is a minute later, when autovacuum has been. */
async function largeEngagement(server: TestServer) {
  const engagement = await freshEngagement(server);
  await server.sql('vacuum analyze');
  return engagement;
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

type Request = [name: string, description: string, run: (engagement: Engagement) => Promise<void>];

const reads: Request[] = [
  ['assets', 'A page of assets', page('/assets', ASSETS)],
  ['assets-last', 'The last page of assets', page(`/assets?page=${ASSETS / 50}`, ASSETS)],
  ['ports', 'A page of ports', page('/ports', ASSETS * PORTS_EACH)],
  [
    'ports-last',
    'The last page of ports',
    page(`/ports?page=${(ASSETS * PORTS_EACH) / 50}`, ASSETS * PORTS_EACH),
  ],
  ['ports-q', 'A page of ports with q', page('/ports?q=openssh', ASSETS)],
  ['findings', 'A page of findings', page('/findings', FINDINGS)],
  [
    'summary',
    'The summary',
    async ({ call, path }) => assert.equal((await call('GET', `${path}/summary`)).counts.assets, ASSETS),
  ],
  ['search-rare', 'A search with 5 hits', page('/search?q=198.18.100.255', 1 + PORTS_EACH)],
  ['search-common', `A search with ${counted(2 * ASSETS)} hits`, page('/search?q=http', 2 * ASSETS)],
];

async function wholeMap({ call, path }: Engagement) {
  assert.equal((await call('GET', `${path}/range-map`)).outside.length, MAP_ASSETS);
}

async function markKnown({ call, path }: Engagement) {
  const { id } = await call('POST', `${path}/ip-ranges`, { cidr: '198.0.0.0/8', scope: 'in_scope' });
  assert.equal((await call('GET', `${path}/assets?effective_scope=in_scope`)).total, ASSETS);
  await call('DELETE', `${path}/ip-ranges/${id}`);
}

const scoping: Request[] = [
  ['map', 'The whole range map', wholeMap],
  ['range-24', 'Declare and remove a /24', declare('10.0.0.0/24')],
  ['range-8', 'Declare and remove a /8', declare('10.0.0.0/8')],
  ['range-v6', 'Declare and remove an IPv6 /32', declare('2001:db8::/32')],
  ['range-known', 'Declare and remove a range that holds every asset', markKnown],
];

function workloadsOf(requests: Request[], prefix: string, state: string, fixture: typeof largeEngagement) {
  return requests.map(
    ([name, description, run]): Workload => ({
      name: prefix + name,
      description: `${description}, ${state}`,
      unit: 'ms',
      fixture,
      heapMb: HEAP_MB,
      prepare: async (_exchange, engagement: Engagement) => async () =>
        (await timed(() => run(engagement))).seconds * 1000,
    }),
  );
}

const RESCANNED = (ASSETS * 9) / 10;

/** Nine hosts in ten are scanned again, and a tenth of those run new software. */
async function rescannedRetest(server: TestServer, { call, path }: Engagement): Promise<number> {
  const { id } = await call('POST', `${path}/retest`, {});
  await insertPorts(server, id, RESCANNED, '2024-06-01', `case when n % 10 = 0 then '2.0' else '1.2.3' end`);
  return id;
}

const retestDiff: Workload = {
  name: 'tracker-diff',
  description: `A page of the diff of a retest of ${counted(ASSETS)} hosts`,
  unit: 'ms',
  fixture: largeEngagement,
  heapMb: HEAP_MB,
  async prepare({ server }, engagement: Engagement) {
    const retest = await rescannedRetest(server, engagement);
    let page = 0;
    return async () => {
      const { result, seconds } = await timed(() =>
        engagement.call('GET', `/pentests/${retest}/diff?page=${++page}`),
      );
      const { changed, not_scanned } = result.counts.hosts;
      assert.deepEqual([changed, not_scanned], [RESCANNED / 10, ASSETS - RESCANNED]);
      assert.equal(result.counts.ports.changed, changed * PORTS_EACH);
      assert.equal(result.ports.items.length, 50);
      return seconds * 1000;
    };
  },
};

export const largeEngagementRequests: Workload[] = [
  ...workloadsOf(reads, 'tracker-fresh-', 'before VACUUM ANALYZE', freshEngagement),
  ...workloadsOf([...reads, ...scoping], 'tracker-', `with ${counted(ASSETS)} assets`, largeEngagement),
  retestDiff,
];
