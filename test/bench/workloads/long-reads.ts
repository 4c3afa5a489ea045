import assert from 'node:assert/strict';
import type { TestServer } from '../../support/server.ts';
import { insertHosts, insertPorts, PORTS_EACH } from '../inventory.ts';
import { counted, SCALE } from '../scale.ts';
import { trackerOf } from '../tracker.ts';
import { timed, type Workload } from '../workload.ts';

const [HOSTS, FINDINGS, PLACES] = [10_000 * SCALE, 5000 * SCALE, 100_000 * SCALE];
const [LINES, ENGAGEMENTS] = [1_000_000 * SCALE, 5000 * SCALE];

const nameOf = `'h' || (address - '198.18.0.0') || '.corp.example'`;

/** Each host has a name below an excluded wildcard, which repeats its ports. The statistics predate it all. */
async function namedHosts(server: TestServer) {
  const call = await trackerOf(server);
  const { id } = await call('POST', '/pentests', { name: 'Named' });
  const path = `/pentests/${id}`;
  await call('POST', `${path}/ip-ranges`, { cidr: '198.0.0.0/8', scope: 'in_scope' });
  await call('POST', `${path}/assets`, { kind: 'domain', value: '*.corp.example', scope: 'out_of_scope' });
  for (const table of ['assets', 'observations', 'ports', 'findings', 'occurrences'])
    await server.sql(`alter table tracker_${table} set (autovacuum_enabled = off); analyze tracker_${table}`);
  await insertHosts(server, id, HOSTS);
  await insertPorts(server, id, HOSTS, '2024-01-01', `'1.2.3'`);
  await server.sql(`
    update tracker_assets set effective_scope = 'in_scope' where kind = 'ip';
    insert into tracker_observations (pentest_id, asset_id, kind, value, data)
    select pentest_id, id, 'dns_record', ${nameOf}, '{"type": "A"}' from tracker_assets where kind = 'ip';
    insert into tracker_ports (pentest_id, host, port, protocol, state, scripts, first_seen, last_seen)
    select pentest_id, ${nameOf}, port, protocol, state, scripts, first_seen, last_seen from tracker_ports;
    insert into tracker_findings (pentest_id, ref, title, created_by, affected_asset)
    select ${id}, 'NAMED-' || n, 'Finding ' || n, 'bench', host('198.18.0.0'::inet + n)
    from generate_series(0, ${FINDINGS - 1}) n;
    insert into tracker_occurrences (pentest_id, finding_id, location, position, state, by_hand)
    select pentest_id, id, 'https://' || host('198.18.0.0'::inet + n % ${HOSTS}) || '/' || n, n, 'confirmed', true
    from tracker_findings, generate_series(1, ${PLACES}) n where ref = 'NAMED-0'`);
  const { items } = await call('GET', `${path}/assets?page_size=2`);
  return { call, path, ends: `from=asset:${items[0].id}&to=asset:${items[1].id}` };
}

async function longLog(server: TestServer) {
  const call = await trackerOf(server);
  await server.sql(`
    insert into tracker_audit_log (org_id, username, action, summary, path, details)
    select id, 'bench', 'PATCH /findings/{finding_id}', 'Change a finding', '/api/v1/findings/' || n,
      jsonb_build_object('title', 'Finding ' || md5(n::text))
    from tracker_orgs, generate_series(1, ${LINES}) n`);
  return { call };
}

/** The caller is a member of five. */
async function manyEngagements(server: TestServer) {
  const call = await trackerOf(server);
  await server.sql(`
    insert into tracker_pentests (org_id, code, name)
    select id, 'E' || n, 'Engagement ' || n from tracker_orgs, generate_series(1, ${ENGAGEMENTS}) n;
    insert into tracker_pentest_members (pentest_id, org_id, user_id)
    select id, org_id, user_id from tracker_pentests join tracker_members using (org_id) limit 5;
    update tracker_members set role = 'member', access = 'assigned'`);
  return { call };
}

function read<Fixture>(
  name: string,
  description: string,
  fixture: (server: TestServer) => Promise<Fixture>,
  run: (fixture: Fixture) => Promise<void>,
): Workload {
  return {
    name: `tracker-${name}`,
    description,
    unit: 'ms',
    fixture,
    prepare: async (_exchange, given: Fixture) => async () => (await timed(() => run(given))).seconds * 1000,
  };
}

const addresses = Array.from({ length: 100 }, (_, n) => `198.18.0.${n}`);

export const longReads: Workload[] = [
  read(
    'by-addresses',
    `The findings of 100 addresses, one with ${counted(PLACES)} locations`,
    namedHosts,
    async ({ call }) =>
      assert.equal((await call('GET', `/findings?asset=${addresses}`)).total, addresses.length),
  ),
  read(
    'repeats',
    `The summary, where ${counted(HOSTS)} names repeat ports`,
    namedHosts,
    async ({ call, path }) =>
      assert.equal((await call('GET', `${path}/summary`)).counts.ports, HOSTS * PORTS_EACH),
  ),
  read(
    'kept-out',
    `A page of assets, with ${counted(HOSTS)} excluded names`,
    namedHosts,
    async ({ call, path }) => assert.equal((await call('GET', `${path}/assets`)).items[0].kept_out, true),
  ),
  read('paths', 'The paths between two hosts, with stale statistics', namedHosts, async ({ call, ends }) =>
    assert.equal((await call('GET', `/graph/paths?${ends}`)).paths[0].length, 2),
  ),
  read('audit-q', `A search of ${counted(LINES)} audit entries`, longLog, async ({ call }) =>
    assert.equal((await call('GET', '/audit?q=nowhere')).total, 0),
  ),
  read('visible', `A member's 5 of ${counted(ENGAGEMENTS)} engagements`, manyEngagements, async ({ call }) =>
    assert.equal((await call('GET', '/pentests')).total, 5),
  ),
];
