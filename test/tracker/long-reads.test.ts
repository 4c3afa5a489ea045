import postgres from 'postgres';
import { beforeAll, expect, test } from 'vitest';
import { parseSettings } from '../../lib/config/settings.ts';
import { driverOptions } from '../../lib/db/driver-options.ts';
import { createTrackerApp } from '../../lib/tracker/index.ts';
import { insertHosts, insertPorts, PORTS_EACH } from '../bench/inventory.ts';
import { useServer } from '../support/server.ts';
import { allItems, type apiClient, newPentest, setUpOwner } from '../support/tracker.ts';

// Each list is longer than its first batch, and the statistics know nothing of it.
const [HOSTS, NAMES, PLACES, LINES] = [1500, 600, 2500, 6000];

const range = (length: number) => Array.from({ length }, (_, at) => at);
const address = (n: number) => `198.18.${n >> 8}.${n & 255}`;
const location = (n: number) => `https://${address(n % HOSTS)}/page/${n}`;

const server = useServer();
let owner: ReturnType<typeof apiClient>;
let id: number;
let path: string;
let findingId: number;

beforeAll(async () => {
  owner = await setUpOwner(server);
  ({ id, path } = await newPentest(owner));
  await server.sql('analyze tracker_assets, tracker_observations, tracker_ports');
  await insertHosts(server, id, HOSTS);
  await insertPorts(server, id, HOSTS, '2024-01-01', `'1.0'`);
  // Each name repeats its address's port 443, and has port 8443 to itself.
  await server.sql(`
    insert into tracker_observations (pentest_id, asset_id, kind, value, data)
    select ${id}, a.id, 'dns_record', 'h' || n || '.corp.example', '{"type": "A"}'
    from generate_series(0, ${NAMES - 1}) n join tracker_assets a on address = '198.18.0.0'::inet + n;
    insert into tracker_ports (pentest_id, host, port, protocol, state, scripts, first_seen, last_seen)
    select ${id}, 'h' || n || '.corp.example', port, 'tcp', 'open', '{}', now(), now()
    from generate_series(0, ${NAMES - 1}) n, unnest(array[443, 8443]) port`);
  const finding = { title: 'Weak ciphers', locations: range(PLACES).map(location) };
  findingId = (await owner.post(`${path}/findings`, finding)).id;
  await server.sql(`
    update tracker_occurrences set state = 'proposed', note = 'Ask the zookeeper' where location like '%/page/%99'`);
});

const isProposed = (n: number) => n % 100 === 99;

test('a finding has all its locations in order, and counts those that wait', async () => {
  const expected = {
    locations: range(PLACES)
      .filter((n) => !isProposed(n))
      .map(location),
    waiting: PLACES / 100,
  };
  expect(await owner.get(`/findings/${findingId}`)).toMatchObject(expected);
  expect((await owner.get('/findings')).items).toMatchObject([expected]);
  expect((await owner.get(`${path}/triage`)).occurrences).toBe(PLACES / 100);
});

test.each(['state=proposed', 'q=zookeeper'])(
  'places are filtered by %s, sorted and paged',
  async (filter) => {
    const expected = range(PLACES).filter(isProposed).map(location);
    for (const [sort, order] of [
      ['position', expected],
      ['-id', expected.toReversed()],
    ] as const) {
      const { total, items } = await owner.get(
        `${path}/occurrences?${filter}&sort=${sort}&page=2&page_size=20`,
      );
      expect([total, items.map((item) => item.location)]).toEqual([expected.length, order.slice(20)]);
    }
  },
);

test('a finding is found by its last place, and by many addresses', async () => {
  const { items } = await owner.get(`/search?type=finding&q=page/${PLACES - 2}`);
  expect(items).toMatchObject([{ id: findingId, snippet: expect.stringContaining(location(PLACES - 2)) }]);
  const strangers = range(99).map((n) => `192.0.2.${n}`);
  expect((await owner.get(`/findings?asset=${strangers}`)).total).toBe(0);
  expect((await owner.get(`/findings?asset=${strangers},h5.corp.example`)).total).toBe(1);
});

test('the graph leads from a finding to the host of each listed place', async () => {
  const query = `node=finding:${findingId}&kind=affects&limit=2000`;
  const { nodes } = await owner.get(`/graph/neighbors?${query}`);
  const hosts = nodes.filter(({ type }) => type === 'asset').map(({ label }) => label);
  expect(hosts.sort()).toEqual(
    range(HOSTS)
      .filter((n) => !isProposed(n))
      .map(address)
      .sort(),
  );
});

test('a port that a name repeats counts once', async () => {
  const services = HOSTS * PORTS_EACH + NAMES;
  expect((await owner.get(`${path}/summary`)).counts.ports).toBe(services);
  expect((await owner.get(`${path}/ports?repeats=false`)).total).toBe(services);
});

test('the range map has every address once, with its ports and name', async () => {
  const { outside, truncated } = await owner.get(`${path}/range-map`);
  expect(truncated).toBe(false);
  expect(
    outside.map(({ value, ports, names }) => [value, ports.length, names.map((name) => name.value)]),
  ).toEqual(range(HOSTS).map((n) => [address(n), PORTS_EACH, n < NAMES ? [`h${n}.corp.example`] : []]));
});

test('the diff pairs each port once, and lists hosts in order', async () => {
  const [retest, rescanned] = [await owner.post(`${path}/retest`, {}), HOSTS - 100];
  await insertPorts(
    server,
    retest.id,
    rescanned,
    '2024-06-01',
    `case when n % 10 = 0 then '2.0' else '1.0' end`,
  );
  const { counts, hosts } = await owner.get(`/pentests/${retest.id}/diff?change=changed&page_size=500`);
  expect(counts.ports).toEqual({
    new: 0,
    gone: 0,
    changed: rescanned * 0.1 * PORTS_EACH,
    unchanged: rescanned * 0.9 * PORTS_EACH,
    not_scanned: 100 * PORTS_EACH + 2 * NAMES,
  });
  expect(hosts.items.map(({ host }) => host)).toEqual(range(rescanned / 10).map((n) => address(10 * n)));
});

test('an excluded wildcard keeps out the address of each name below it', async () => {
  await owner.post(`${path}/ip-ranges`, { cidr: '198.18.0.0/16', scope: 'in_scope' });
  await owner.post(`${path}/assets`, { kind: 'domain', value: '*.corp.example', scope: 'out_of_scope' });
  const keptOut = (await allItems(owner, `${path}/assets`)).filter(({ kept_out }) => kept_out);
  expect(keptOut.map(({ value }) => value)).toEqual(range(NAMES).map(address));
});

test('the audit log is searched to its end, in both directions', async () => {
  await server.sql(`
    insert into tracker_audit_log (org_id, pentest_id, username, action, summary, path, details)
    select org_id, id, 'olive', 'PATCH /assets/{asset_id}', 'Change an asset', '/' || n,
      jsonb_build_object('notes', case when n % 7 = 0 then 'Needle' else 'Hay' end)
    from tracker_pentests, generate_series(0, ${LINES - 1}) n where id = ${id} order by n`);
  const expected = range(LINES)
    .filter((n) => n % 7 === 0)
    .map((n) => `/${n}`);
  const pathsOf = async (query: string) =>
    (await allItems(owner, `/audit?q=needle&${query}`)).map((entry) => entry.path);
  expect(await pathsOf('sort=created_at')).toEqual(expected);
  expect(await pathsOf(`pentest_id=${id}`)).toEqual(expected.toReversed());
  expect(await owner.get('/audit?q=needle&page=1000')).toMatchObject({ items: [], total: expected.length });
});

// A second app on the server's database, so that the client can leave at a chosen statement.
test.runIf(process.env.TEST_DATABASE_URL)('a read stops when its client leaves', async () => {
  const client = new AbortController();
  const steps = new Set();
  function debug(_connection, statement: string, parameters: unknown[]) {
    if (!statement.includes('from tracker_audit_log')) return;
    steps.add(String(parameters));
    client.abort();
  }
  const db = postgres(server.databaseUrl, { ...driverOptions, debug });
  const app = createTrackerApp({ db, settings: parseSettings() });
  const request = new Request(`${server.url}/api/v1/audit?q=needle`, {
    headers: owner.headers,
    signal: client.signal,
  });
  const { status } = await app.fetch(request, { remoteAddress: '127.0.0.1' });
  await db.end();
  expect([status, steps.size]).toEqual([408, 1]);
});
