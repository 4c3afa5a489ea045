import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parseSettings } from '../../../lib/config/settings.ts';
import type { Db } from '../../../lib/platform/db.ts';
import { createTaxiiApp, maintainTaxii, migrateTaxii } from '../../../lib/taxii/index.ts';
import { nativeHasher } from '../../../runtimes/adapters/scrypt.ts';
import { poolOver } from '../../../runtimes/embedded/socket.ts';
import { copyEmptyDatabase } from '../../support/databases.ts';
import { scratchFolder } from '../../support/paths.ts';
import { ADMIN_SQL, basic, cheapHash, stix, TAXII } from '../client.ts';

// The app is mounted here, where its routes can be listed and its database looked into.

const ROOT = '11111111-1111-4111-8111-111111111111';
const FEED = '22222222-2222-4222-8222-222222222222';
const settings = parseSettings({ auth: { secret: 'for the test' } });
const logger = { debug() {}, info() {}, warn() {}, error() {} };

let pglite: PGlite;
let db: Db;
let app: ReturnType<typeof createTaxiiApp>;

beforeAll(async () => {
  const folder = scratchFolder();
  await copyEmptyDatabase(folder);
  pglite = await PGlite.create(join(folder, 'database'));
  db = poolOver(async (messages) => (await pglite.execProtocolRaw(messages)).slice(), false);
  await db.unsafe(ADMIN_SQL);
  await migrateTaxii(db);
  app = createTaxiiApp({ db, settings, logger, hasher: nativeHasher });
});
afterAll(() => db.end().then(() => pglite.close()));

async function send(
  call: string,
  body?: unknown,
  { as = basic('admin', 'admin-pass'), from = '192.0.2.1', to = app } = {},
) {
  const [method, path] = call.split(' ');
  const headers = {
    Authorization: as,
    'Content-Type': path.startsWith('/taxii2') ? TAXII : 'application/json',
  };
  const init = { method, headers, body: typeof body === 'string' ? body : JSON.stringify(body) };
  const response = await to.request(path, init, { remoteAddress: from });
  return { status: response.status, body: JSON.parse((await response.text()) || '{}') };
}

const entries = async (query = '') => (await send(`GET /management/audit?limit=1000&${query}`)).body.entries;

const PARAMETERS = { root: ROOT, id: FEED, collection: FEED, username: 'eve' };
const imported = { id: 70, username: 'old', password_hash: cheapHash('hush-1') };

/** In an order in which each succeeds. */
const CHANGES: [route: string, body: unknown, entry: object][] = [
  [
    'POST /api-roots',
    { id: ROOT, title: 'Root' },
    { action: 'api_root.create', details: { result: { id: ROOT } } },
  ],
  [
    'POST /api-roots/:root/collections',
    { id: FEED, title: 'Feed' },
    { action: 'collection.create', collection_id: FEED, collection_title: 'Feed' },
  ],
  [
    'PATCH /api-roots/:root',
    { is_public: true },
    { action: 'api_root.update', details: { request: { is_public: true } } },
  ],
  [
    'PATCH /collections/:id',
    { alias: 'feed' },
    { action: 'collection.update', collection_id: FEED, details: { request: { alias: 'feed' } } },
  ],
  [
    'POST /accounts',
    { username: 'eve', password: 'hush-2' },
    { action: 'account.create', details: { request: { username: 'eve', password: '(not recorded)' } } },
  ],
  [
    'PATCH /accounts/:username',
    { password: 'hush-3', max_tlp: 'green', suspended: true },
    {
      action: 'account.update',
      details: { target: { username: 'eve' }, request: { password: '(not recorded)', max_tlp: 'green' } },
    },
  ],
  [
    'PUT /accounts/:username/permissions/:collection',
    { rights: ['read'] },
    { action: 'account.grant', collection_title: 'Feed', details: { request: { rights: ['read'] } } },
  ],
  [
    'PATCH /accounts/:username/permissions',
    { permissions: { [FEED]: ['read', 'curate'] } },
    {
      action: 'account.grant',
      collection_title: 'Feed',
      details: { request: { rights: ['read', 'curate'] } },
    },
  ],
  [
    'POST /accounts/:username/keys',
    { name: 'siem' },
    { action: 'key.create', details: { result: { name: 'siem', key: '(not recorded)' } } },
  ],
  [
    'DELETE /accounts/:username/keys/:id',
    undefined,
    { action: 'key.revoke', details: { result: { name: 'siem' } } },
  ],
  [
    'POST /account/password',
    { current_password: 'admin-pass', new_password: 'admin-pass' },
    { action: 'account.password' },
  ],
  [
    'POST /accounts/import',
    { accounts: [imported] },
    { action: 'account.import', details: { request: { accounts: [{ username: 'old' }] } } },
  ],
  [
    'POST /sync',
    'collections: [{ name: mail }]\naccounts: [{ username: fay, password: hush-4 }]',
    {
      action: 'sync',
      details: { result: { changes: expect.arrayContaining([expect.stringContaining('fay')]) } },
    },
  ],
  ['POST /content/delete', { collections: ['mail'] }, { action: 'content.delete' }],
  [
    'POST /collections/:id/prune',
    { added_before: '2020-01-01' },
    { action: 'objects.prune', collection_id: FEED },
  ],
  [
    'POST /feeds',
    { url: 'http://feed.invalid/?k=hush-5', collection: 'feed', username: 'hush-6', password: 'hush-7' },
    {
      action: 'feed.create',
      collection_id: FEED,
      details: { result: { source: 'http://feed.invalid/?k=***' } },
    },
  ],
  ['POST /feeds/:id/run', { from_start: true }, { action: 'feed.run', collection_id: FEED }],
  ['PATCH /feeds/:id', { paused: true }, { action: 'feed.update', details: { request: { paused: true } } }],
  ['DELETE /feeds/:id', undefined, { action: 'feed.delete', collection_title: 'Feed' }],
  ['POST /auth', { username: 'admin', password: 'admin-pass' }, { action: 'sign_in' }],
  [
    'DELETE /accounts/:username',
    undefined,
    { action: 'account.delete', details: { result: { username: 'eve' } } },
  ],
  ['DELETE /collections/:id', undefined, { action: 'collection.delete', collection_title: 'Feed' }],
  [
    'DELETE /api-roots/:root',
    undefined,
    { action: 'api_root.delete', details: { result: { title: 'Root' } } },
  ],
];

test('every management route that changes something leaves one entry, without secrets', async () => {
  const routes = app.routes
    .filter(({ method, path }) => path.startsWith('/management/') && !['GET', 'ALL'].includes(method))
    .map(({ method, path }) => `${method} ${path.slice('/management'.length)}`);
  // A look-up changes nothing.
  expect(new Set([...CHANGES.map(([route]) => route), 'POST /lookup'])).toEqual(new Set(routes));

  for (const [at, [route, body, entry]] of CHANGES.entries()) {
    const call = route
      .replace(' ', ' /management')
      .replace(/(keys|feeds)\/:id/, '$1/1')
      .replace(/:(\w+)/g, (_, name) => PARAMETERS[name]);
    const reply = await send(call, body);
    expect(reply.body.error, route).toBeUndefined();
    const all = await entries();
    expect(all, route).toHaveLength(at + 1);
    expect(all[0], route).toMatchObject({
      username: 'admin',
      protocol: 'management',
      address: '192.0.2.1',
      ...entry,
    });
  }
  expect(JSON.stringify(await db`select * from parapet_audit`)).not.toMatch(
    /hush|admin-pass|scrypt|eyJ|taxii_/,
  );
});

test('dry runs and refused changes leave no entry, and the operator is named', async () => {
  const before = await entries();
  await send('POST /management/sync?dry_run=true', 'collections: [{ name: other }]');
  await send('POST /management/content/delete', { collections: ['mail'], dry_run: 'TRUE' });
  await send('DELETE /management/accounts/nobody');
  expect(await entries()).toEqual(before);

  const to = createTaxiiApp({ db, settings, logger, callerIsOperator: true });
  await send('POST /management/api-roots', { id: ROOT, title: 'Root' }, { to });
  expect((await entries())[0]).toMatchObject({ account_id: 0, username: 'operator', address: null });
});

test('a write whose entry cannot be stored does not happen, and counts wait until they can be', async () => {
  await send(`POST /management/api-roots/${ROOT}/collections`, { id: FEED, title: 'Feed' });
  const objects = `/taxii2/${ROOT}/collections/${FEED}/objects/`;
  const kept = stix();
  await send(`POST ${objects}`, { objects: [kept] });
  await db`alter table parapet_audit add constraint full_disk check (false) not valid`;
  await db`alter table parapet_polls add constraint full_disk check (false) not valid`;
  for (const [call, body] of [
    [`POST ${objects}`, { objects: [stix()] }],
    [`DELETE ${objects}${kept.id}/`],
    [`POST /management/collections/${FEED}/prune`, { added_before: '2999-01-01' }],
    [`PATCH /management/collections/${FEED}`, { title: 'Other' }],
    [`DELETE /management/collections/${FEED}`],
    ['POST /management/accounts', { username: 'gus', password: 'x' }],
    ['POST /management/sync', 'accounts: [{ username: gus, password: x }]'],
  ] as [string, unknown][]) {
    expect((await send(call, body)).status, call).toBe(500);
  }
  expect((await send(`GET ${objects}`)).body.objects).toEqual([kept]);
  expect(await db`select id from accounts where username = 'gus'`).toHaveLength(0);
  expect((await send('GET /management/audit')).status).toBe(500);

  await db`alter table parapet_audit drop constraint full_disk`;
  await db`alter table parapet_polls drop constraint full_disk`;
  expect((await send('GET /management/audit')).body.polls).toMatchObject([
    { total_requests: 1, total_taken: 1 },
  ]);
});

test("reads cost no write each, and a second server's counts are added", async () => {
  const read = `GET /taxii2/${ROOT}/collections/${FEED}/objects/`;
  const newestTransaction = async () => (await db`select txid_current() as id`)[0].id;
  const before = await newestTransaction();
  for (let count = 0; count < 30; count++) await send(read);
  expect((await newestTransaction()) - before).toBeLessThan(5);

  // Another object stands for the pool, as counts are held for each.
  await send(read, undefined, {
    to: createTaxiiApp({ db: new Proxy(db, {}), settings, logger }),
    from: '192.0.2.2',
  });
  expect((await send('GET /management/audit/polls')).body.polls).toMatchObject([
    { total_requests: 32, total_taken: 32, address: '192.0.2.2' },
  ]);
});

test('a flood of failed sign-ins makes few entries, counts them all, and does not hide a real account', async () => {
  const fail = (as: string, from: string) => send('GET /management/accounts', undefined, { as, from });
  await fail('Bearer stale', '192.0.2.3');
  await entries();
  await fail(basic('admin', 'guess'), '192.0.2.4');
  for (let at = 0; at < 1200; at++) await fail('Bearer stale', `2001:db8::${at}`);
  const failures = await entries('action=sign_in.failed');
  expect(failures.length).toBeLessThanOrEqual(22);
  expect(failures.reduce((sum, { details }) => sum + details.attempts, 0)).toBe(1202);
  expect(failures).toContainEqual(expect.objectContaining({ username: 'admin', address: '192.0.2.4' }));
});

test('maintenance keeps the trail for as long as the setting says', async () => {
  await db`update parapet_audit set at = at - interval '366 days' where action <> 'sync'`;
  await db`update parapet_polls set last_polled_at = now() - interval '366 days'`;
  const before = await entries();
  await maintainTaxii(db);
  await maintainTaxii(db, parseSettings({ audit: { retention_days: 0 } }));
  expect(await entries()).toEqual(before);
  await maintainTaxii(db, settings);
  expect((await send('GET /management/audit')).body).toMatchObject({
    entries: [{ action: 'sync' }],
    polls: [],
  });
});
