import { existsSync } from 'node:fs';
import { join } from 'node:path';
import postgres from 'postgres';
import { beforeAll, expect, test } from 'vitest';
import { migrate } from '../../../lib/app.ts';
import { driverOptions } from '../../../lib/db/driver-options.ts';
import { enrol } from '../../support/second-factor.ts';
import { isRunning, standInTool } from '../../support/stand-in.ts';
import { apiClient, keyClient, newPentest, PASSWORD, signIn, uploadForm } from '../../support/tracker.ts';
import { basic, clientOf, tools } from '../../taxii/client.ts';
import { clientOf as taxii1ClientOf } from '../../taxii/v1/client.ts';
import { FOUND } from '../../tracker/scans/scan-server.ts';
import { eventually, hold, useCluster } from './cluster.ts';
import { acknowledged } from './load.ts';
import { adminOf, furnishExchange, taxii1AdminOf } from './taxii-clients.ts';

const tool = standInTool();
const cluster = useCluster({ nmap: tool.path, max_tasks: 1 });
const { servers } = cluster;

/** The same caller, once for each server. */
const onBoth = ({ headers }) => servers.map((server) => apiClient(server, headers));
const statusesOf = async (clients, ...request) =>
  (await Promise.all(clients.map((client) => client.send(...request)))).map(({ status }) => status);
const manage = async (at, method, path, body?) =>
  acknowledged(await adminOf(servers[at]).send(method, `/management${path}`, body));

let owners: ReturnType<typeof onBoth>;
let collection: { id: string; path: string };
let setUps: number[];

beforeAll(async () => {
  const first = { org_name: 'Red Team', username: 'olive', password: PASSWORD };
  setUps = await statusesOf(onBoth({}), 'POST', '/bootstrap', first);
  owners = onBoth(await signIn(servers[0], 'olive'));
  collection = await furnishExchange(servers[0], 2);
});

async function newMember(username) {
  const members = `/orgs/${(await owners[0].get('/me')).org.id}/members`;
  const { id } = await owners[0].post(members, { username, password: PASSWORD });
  return { path: `${members}/${id}`, sessions: onBoth(await signIn(servers[1], username)) };
}

async function launchScan(targets) {
  const { path } = await newPentest(owners[0]);
  await owners[0].post(`${path}/ip-ranges`, { cidr: '192.0.2.0/24', scope: 'in_scope' });
  const { id } = await owners[0].post(`${path}/scans`, { tool: 'nmap', targets });
  return `${path}/scans/${id}`;
}

test('two servers that start together migrate the database whole, and one set-up wins', async () => {
  const db = postgres(cluster.database.urlFor(), driverOptions);
  expect(await migrate(db).finally(() => db.end())).toEqual([]);
  expect(setUps.sort()).toEqual([201, 409]);
});

test('a session holds on both, and ends on both by signing out or a new password', async () => {
  const { sessions } = await newMember('sam');
  const others = onBoth(await signIn(servers[0], 'sam'));
  expect(await statusesOf([...sessions, ...others], 'GET', '/me')).toEqual([200, 200, 200, 200]);
  await sessions[0].post('/account/password', { current_password: PASSWORD, new_password: 'another one' });
  expect(await statusesOf([...sessions, ...others], 'GET', '/me')).toEqual([200, 200, 401, 401]);
  await sessions[1].delete('/session');
  expect(await statusesOf(sessions, 'GET', '/me')).toEqual([401, 401]);
});

test('a code works on one server only, and both count the guesses', async () => {
  const { nextCode, recoveryCodes } = await enrol((await newMember('cody')).sessions[0]);
  const attempts = async (code, times) => {
    const clients = Array(times).fill(onBoth({})).flat();
    return (
      await statusesOf(clients, 'POST', '/session', { username: 'cody', password: PASSWORD, code })
    ).sort();
  };
  expect(await attempts(nextCode, 1)).toEqual([200, 401]);
  expect(await attempts(recoveryCodes[0], 1)).toEqual([200, 401]);
  // The spent recovery code was the first wrong one.
  expect(await attempts('wrong', 5)).toEqual([...Array(9).fill(401), 429]);
});

test('a revoked key, a lowered role and a removed member count on both at once', async () => {
  const { path, sessions } = await newMember('max');
  const revoked = onBoth(await keyClient(servers[0], sessions[0], { name: 'revoked' }));
  const callers = [...sessions, ...onBoth(await keyClient(servers[1], sessions[1]))];
  expect(await statusesOf(revoked, 'GET', '/me')).toEqual([200, 200]);
  const { items } = await owners[1].get('/api-keys');
  await owners[1].delete(`/api-keys/${items.find(({ name }) => name === 'revoked').id}`);
  expect(await statusesOf(revoked, 'GET', '/me')).toEqual([401, 401]);

  expect(await statusesOf(callers, 'POST', '/pentests', { name: 'Same' })).toEqual([201, 201, 201, 201]);
  await owners[0].patch(path, { role: 'viewer' });
  expect(await statusesOf(callers, 'POST', '/pentests', { name: 'Same' })).toEqual([403, 403, 403, 403]);
  await owners[1].delete(path);
  expect(await statusesOf(callers, 'GET', '/me')).toEqual([401, 401, 401, 401]);
});

test('failed sign-ins to the tracker are counted together', async () => {
  await newMember('tess');
  const attempt = (password) => statusesOf(onBoth({}), 'POST', '/session', { username: 'tess', password });
  for (let pair = 0; pair < 5; pair++) expect(await attempt('not the password')).toEqual([401, 401]);
  expect(await attempt(PASSWORD)).toEqual([429, 429]);
});

test('failed TAXII sign-ins are counted together, also against a password that is remembered', async () => {
  await manage(0, 'POST', '/accounts', { username: 'tom', password: 'secret' });
  const attempt = (password) =>
    statusesOf(
      servers.map((server) => clientOf(server, basic('tom', password))),
      'GET',
      '/taxii2/default/collections/',
    );
  expect(await attempt('secret')).toEqual([200, 200]);
  // Both servers see each wrong password, and it counts once.
  for (let n = 0; n < 9; n++) expect(await attempt(`wrong ${n}`)).toEqual([401, 401]);
  expect(await attempt('secret')).toEqual([200, 200]);
  await attempt('the tenth');
  expect(await attempt('secret')).toEqual([429, 429]);
  expect((await taxii1ClientOf(servers[1], 'tom').poll('feed')).status).toBe('RETRY');
});

test('TAXII tokens, rights, passwords and deleted accounts count on both at once', async () => {
  const ann = { username: 'ann', password: 'secret' };
  await manage(0, 'POST', '/accounts', ann);
  const { token } = acknowledged(await clientOf(servers[0]).send('POST', '/management/auth', ann));
  const callers = [basic('ann', 'secret'), `Bearer ${token}`].flatMap((authorization) =>
    servers.map((server) => clientOf(server, authorization)),
  );
  const objects = `${collection.path}/objects/`;
  const grant = async (at, rights) => {
    for (const name of [collection.id, 'feed'])
      await manage(at, 'PUT', `/accounts/ann/permissions/${name}`, { rights });
  };
  const polls = () =>
    Promise.all(servers.map(async (server) => (await taxii1ClientOf(server, 'ann').poll('feed')).status));

  await grant(1, ['read', 'write']);
  expect(await statusesOf(callers, 'POST', objects, { objects: tools(1) })).toEqual([202, 202, 202, 202]);
  expect(await polls()).toEqual([undefined, undefined]);
  await grant(0, ['read']);
  expect(await statusesOf(callers, 'POST', objects, { objects: tools(1) })).toEqual([403, 403, 403, 403]);
  await grant(1, []);
  expect(await polls()).toEqual(['UNAUTHORIZED', 'UNAUTHORIZED']);
  await manage(0, 'PATCH', '/accounts/ann', { password: 'changed' });
  expect(await statusesOf(callers.slice(0, 2), 'GET', objects)).toEqual([401, 401]);
  await manage(1, 'DELETE', '/accounts/ann');
  expect(await statusesOf(callers, 'GET', objects)).toEqual([401, 401, 401, 401]);
});

test('the status of a post, and the next page, can be asked of the other server', async () => {
  const [one, two] = servers.map(adminOf);
  const posted = acknowledged(await one.add(collection.path, tools(3)));
  expect((await two.get(`/taxii2/default/status/${posted.id}/`)).body).toEqual(posted);
  const list = `${collection.path}/objects/?limit=1`;
  const { next } = (await one.get(list)).body;
  expect((await two.get(`${list}&next=${next}`)).body.objects).toEqual([(await one.walk(list))[1]]);
});

test('the parts of a TAXII 1.1 result come from either server', async () => {
  const [one, two] = servers.map(taxii1AdminOf);
  await two.fill('feed', ['a', 'b', 'c', 'd', 'e']);
  const first = await one.poll('feed', '', '/paged');
  await two.fill('feed', ['too late']);
  const { result_id } = first.attributes;
  const parts = [first, await two.part('feed', result_id, 2), await one.part('feed', result_id, 3)];
  expect(parts.map(({ contents }) => contents)).toEqual([['a', 'b'], ['c', 'd'], ['e']]);
});

test('a file is stored, replaced and deleted through either, and lies on the disk of neither', async () => {
  const files = `${(await newPentest(owners[0])).path}/files`;
  await owners[0].post(`${files}/upload`, uploadForm('first', 'notes.txt'));
  expect((await owners[1].get(`${files}/read?path=notes.txt`)).content).toBe('first');
  await owners[1].put(`${files}/write`, { path: 'notes.txt', content: 'second' });
  expect((await owners[0].get(`${files}/read?path=notes.txt`)).content).toBe('second');
  await owners[0].delete(`${files}?path=notes.txt`);
  expect(await statusesOf(owners, 'GET', `${files}/download?path=notes.txt`)).toEqual([404, 404]);
  expect(servers.filter(({ dataDir }) => existsSync(join(dataDir, 'files')))).toEqual([]);
});

test('a scan launched on one runs on both, and is cancelled through the other', async () => {
  tool.behave({ hang: true });
  // A server has one slot, so two running tools are on two servers.
  const scan = await launchScan(['192.0.2.1', '192.0.2.2', '192.0.2.3']);
  await eventually(() => expect(tool.calls()).toHaveLength(2));
  await owners[1].post(`${scan}/cancel`);
  await eventually(async () =>
    expect((await owners[0].get(scan)).tasks.map(({ status }) => status)).toEqual(Array(3).fill('cancelled')),
  );
  expect(tool.calls().map(({ pid }) => isRunning(pid))).toEqual([false, false]);
});

test.each([
  ['is planned', 'tracker_ip_ranges'],
  ['imports what it found', 'tracker_ports'],
])('a task that loses its connection while it %s completes, and its tool runs once', async (_, table) => {
  const { database } = cluster;
  tool.behave({ output: FOUND });
  const runsBefore = tool.calls().length;

  const { path } = await newPentest(owners[0]);
  await owners[0].post(`${path}/ip-ranges`, { cidr: '192.0.2.0/24', scope: 'in_scope' });
  // The launch reads the table too, so the claim of its task waits until the table is locked.
  await database.query(`
    create or replace function stall() returns trigger language plpgsql as
      'begin perform pg_advisory_xact_lock(1); return new; end';
    create or replace trigger stall before update of status on tracker_scan_tasks
      for each row execute function stall()`);
  const releaseClaim = await hold(database, 'select pg_advisory_xact_lock(1)');
  const { id } = await owners[0].post(`${path}/scans`, { tool: 'nmap', targets: ['192.0.2.1'] });
  const release = await hold(database, `lock table ${table}`);
  await releaseClaim();
  await eventually(async () => {
    const cut = await database.query(`
      select pg_terminate_backend(pid) from pg_locks where relation = '${table}'::regclass and not granted`);
    expect(cut).not.toEqual([]);
  });
  await release();

  const scan = `${path}/scans/${id}`;
  await eventually(async () => expect((await owners[1].get(scan)).status).not.toMatch(/queued|running/));
  expect((await owners[1].get(scan)).tasks).toMatchObject([{ status: 'completed', error: null }]);
  expect((await owners[1].get(`${path}/ports`)).total).toBe(1);
  expect(tool.calls()).toHaveLength(runsBefore + 1);
});
