import { afterEach, expect, onTestFinished, test } from 'vitest';
import { basic, INSTANT, idsOf, stix, tools, useExchange } from '../client.ts';
import { marked, ownTlp, TLP2 } from '../tlp/markings.ts';
import { asBundle, asPages, runAgain, settled, startSource } from './sources.ts';

const token = 'a-token-for-prometheus';
const { server, admin, anonymous, create, newCollection, newAccount } = useExchange({
  settings: { metrics: { token } },
});

const revised = (object, fields = {}) => ({ ...object, modified: '2021-01-01T00:00:00.000Z', ...fields });
const idsIn = async ({ path }, reader = admin) => idsOf(await reader.walk(`${path}/objects/?`)).sort();
const patch = ({ id }, fields) => admin.send('PATCH', `/management/feeds/${id}`, fields);
const trailOf = async ({ id }) => (await admin.get(`/management/audit?collection=${id}`)).body.entries;

async function serving(answer) {
  const source = await startSource(answer);
  onTestFinished(source.close);
  return source;
}

async function mirror(url: string, { id }, fields = {}) {
  return settled(admin, await create('feeds', { url, collection: id, ...fields }));
}

afterEach(async () => {
  for (const { id } of (await admin.get('/management/feeds')).body.feeds)
    await admin.delete(`/management/feeds/${id}`);
});

test("a feed mirrors a Parapet's collection, keeps up with it, and is audited only when it stores", async () => {
  const [from, to] = [await newCollection(), await newCollection({ alias: 'mirror' })];
  const objects = tools(1200);
  await admin.add(from.path, [...objects, revised(objects[0])]);
  const fields = { url: server.url + from.path, username: 'admin', password: 'admin-pass', interval_secs: 1 };
  const feed = await create('feeds', { ...fields, collection: 'mirror' });
  expect(feed).toMatchObject({ collection: to.id, status: 'running', credentials: ['username', 'password'] });
  const read = async () => (await admin.get(`/management/feeds/${feed.id}`)).body;
  await expect
    .poll(read)
    .toMatchObject({ stored: 1201, refused: 0, last_success_at: expect.stringMatching(INSTANT) });

  await admin.add(from.path, tools(1));
  await expect.poll(read).toMatchObject({ stored: 1202 });
  const everyVersion = ({ path }) => admin.walk(`${path}/objects/?match[version]=all`);
  expect(await everyVersion(to)).toEqual(await everyVersion(from));

  await patch(feed, { interval_secs: 3600 });
  const before = await settled(admin, feed);
  expect(await runAgain(admin, feed, { from_start: true })).toMatchObject({
    stored: 1202,
    unchanged: before.unchanged + 1202,
  });
  const stores = (await trailOf(to)).filter(({ action }) => action === 'feed.store');
  expect(stores.every(({ details }) => details.new > 0 && details.feed_id === feed.id)).toBe(true);
  expect(stores.reduce((sum, { details }) => sum + details.new, 0)).toBe(1202);
});

test('another account reads the source again, and a new password keeps the place', async () => {
  const to = await newCollection();
  const [secret, open] = [marked(TLP2.amber), stix()];
  const pages = [[secret], [open]];
  const source = await serving((response, url) =>
    asPages(response.req.headers.authorization ? pages : [[], [open]])(response, url),
  );
  const feed = await mirror(source.collection, to);
  expect(await idsIn(to)).toEqual([open.id]);

  for (const [fields, readAgain] of [
    [{ username: 'hub', password: 'one' }, 1],
    [{ password: 'two' }, 0],
    [{ username: 'other' }, 2],
    [{ username: null, password: null, token: 'one' }, 2],
    [{ token: 'two' }, 2],
  ]) {
    const { unchanged } = (await patch(feed, fields)).body;
    expect(await settled(admin, feed)).toMatchObject({ stored: 2, unchanged: unchanged + readAgain });
  }
});

test("a manifest's address stands for its collection", async () => {
  const [from, to] = [await newCollection(), await newCollection()];
  await admin.add(from.path, tools(2));
  const account = { username: 'admin', password: 'admin-pass' };
  const feed = await mirror(`${server.url}${from.path}/manifest/`, to, account);
  expect(feed).toMatchObject({ status: 'waiting', stored: 2, refused: 0 });
});

test('only administrators reach feeds, and bad input is named', async () => {
  const { bundle: url, requests } = await serving(asBundle([]));
  const { id: collection } = await newCollection({ title: 'Twin' });
  await newCollection({ title: 'Twin' });
  const member = await newAccount({ [collection]: ['read', 'write', 'curate'] });
  expect((await member.send('POST', '/management/feeds', { url, collection })).status).toBe(403);
  expect((await anonymous.get('/management/feeds')).status).toBe(401);
  for (const [fields, status, error] of [
    [{ url: 'feed.json' }, 400, 'url must be a whole URL'],
    [{ collection: 'Twin' }, 400, 'give the UUID'],
    [{ collection: 'Nowhere' }, 404, 'collection "Nowhere" is not'],
    [{ interval_secs: 0 }, 400, 'interval_secs must be at least 1'],
    [{ password: 'p' }, 400, 'username is required'],
    [{ token: 'a\nb' }, 400, 'token must be ASCII'],
    [{ token: 't', username: 'u' }, 400, 'token cannot be used with'],
    [{ ca_certificate: '/etc/ca.pem' }, 400, 'ca_certificate must be PEM text'],
    [{ client_key: '-----BEGIN PRIVATE KEY-----' }, 400, 'client_certificate is required'],
  ])
    expect(await admin.send('POST', '/management/feeds', { url, collection, ...fields })).toMatchObject({
      status,
      body: { error: expect.stringContaining(error) },
    });
  for (const id of ['0', 'x', '99999999999'])
    expect((await admin.get(`/management/feeds/${id}`)).status).toBe(404);
  expect(requests).toEqual([]);
});

test('credentials reach their source and nothing else', async () => {
  const to = await newCollection();
  const first = await serving((response) => response.writeHead(401).end());
  const second = await serving(asBundle(tools(1)));
  const feed = await mirror(`${first.bundle.replace('//', '//hushuser:hushword@')}?k=hushkey`, to);
  expect(feed).toMatchObject({
    url: `${first.bundle}?k=***`,
    status: 'failing',
    failures: 1,
    last_success_at: null,
  });
  expect(feed.last_error).toContain('401');
  expect(first.requests[0].headers.authorization).toBe(basic('hushuser', 'hushword'));
  expect(first.requests[0].url).toContain('k=hushkey');

  await patch(feed, { username: 'hushother' });
  expect((await patch(feed, { interval_secs: 5, seen: { interval_secs: 7 } })).status).toBe(412);
  await patch(feed, { url: second.bundle });
  expect(await settled(admin, feed)).toMatchObject({ credentials: [], stored: 1, last_error: null });
  expect(second.requests[0].headers.authorization).toBeUndefined();
  await admin.delete(`/management/feeds/${feed.id}`);
  const trail = await trailOf(to);
  expect(trail.map(({ action }) => action).reverse()).toEqual([
    'collection.create',
    'feed.create',
    'feed.update',
    'feed.update',
    'feed.store',
    'feed.delete',
  ]);
  expect(JSON.stringify([feed, trail]) + server.output()).not.toContain('hush');
  expect(await idsIn(to)).toHaveLength(1);
});

test('objects that are invalid, or that the database refuses, are shown once and stop nothing', async () => {
  const to = await newCollection();
  const [good, unwelcome, invalid] = [tools(5), stix(), stix('tool', { name: null })];
  await server.sql(
    `alter table opentaxii_stixobject add constraint house_rule check (id <> '${unwelcome.id}')`,
  );
  const source = await serving(
    asPages([[invalid, { id: 'a\0b' }], [...good.slice(0, 3), unwelcome, good[3]], [good[4]]]),
  );
  const feed = await mirror(source.collection, to);
  expect(feed).toMatchObject({ status: 'waiting', stored: 5, refused: 3 });
  expect(feed.refusals).toMatchObject([
    { object_id: unwelcome.id, reason: expect.stringMatching(/^The database refused it: .*house_rule/) },
    { object_id: 'a\ufffdb', reason: 'type is required' },
    { object_id: invalid.id, version: invalid.modified, reason: 'name is required' },
  ]);
  expect(await idsIn(to)).toEqual(idsOf(good).sort());
  const again = await runAgain(admin, feed, { from_start: true });
  expect([again.refused, again.refusals.length]).toEqual([3, 3]);
});

test('an object that would spoil a whole post is refused alone', async () => {
  const [deep, long] = tools(2);
  const holding = (object, json) => JSON.stringify(object).replace(/}$/, `,"x_odd":${json}}`);
  const objects = [
    stix(),
    holding(deep, '['.repeat(600) + ']'.repeat(600)),
    holding(long, '1'.repeat(5000)),
    stix(),
  ];
  expect(await mirror((await serving(asBundle(objects))).bundle, await newCollection())).toMatchObject({
    status: 'waiting',
    stored: 2,
    refusals: [
      { object_id: long.id, reason: 'it has an unquoted value of more than 4096 characters' },
      { object_id: deep.id, reason: 'it is nested more than 128 levels deep' },
    ],
  });
});

test("a collection's max_tlp holds, and an object waits for a marking that is defined later", async () => {
  const to = await newCollection({ is_public: true });
  const [clear, red, late, never] = [ownTlp('clear'), ownTlp('red'), ownTlp('clear'), ownTlp('clear')];
  const [open, secret, patient, lost] = [clear, red, late, never].map(({ id }) => marked(id));
  const pages = [
    [open, secret, patient, lost, marked(TLP2.amber, late.id)],
    [clear, red],
  ];
  const feed = await mirror((await serving(asPages(pages))).collection, to);
  expect(feed).toMatchObject({ stored: 3, refused: 4 });
  expect(Object.fromEntries(feed.refusals.map((each) => [each.object_id, each.reason]))).toMatchObject({
    [secret.id]: 'It is TLP:RED, and this collection takes nothing above TLP:CLEAR',
    [patient.id]: expect.stringContaining('tried again when the definition arrives'),
  });
  expect(await idsIn(to)).toEqual(idsOf([open, clear, red]).sort());

  pages.push([late]);
  expect(await runAgain(admin, feed)).toMatchObject({ stored: 5, refused: 3 });
  expect(await idsIn(to, anonymous)).toEqual(idsOf([open, clear, red, patient, late]).sort());

  await admin.send('PATCH', `/management/collections/${to.id}`, { max_tlp: null });
  expect(await runAgain(admin, feed)).toMatchObject({ stored: 6, refused: 2 });
  expect(await idsIn(to)).toContain(lost.id);
});

test("a feed changes an administrator's objects but no member's, and lowers no marking", async () => {
  const to = await newCollection();
  const member = await newAccount({ [to.id]: ['read', 'write'] }, { max_tlp: 'green' });
  const [theirs, ours, fetched, marking] = [...tools(3), ownTlp('red')];
  const secret = marked(marking.id);
  await member.add(to.path, [theirs]);
  await admin.add(to.path, [ours, marking, secret]);
  await admin.delete(`${to.path}/objects/${marking.id}/`);
  const lowered = { ...ownTlp('clear'), id: marking.id };
  const feed = await mirror(
    (await serving(asBundle([revised(theirs), revised(ours), fetched, lowered]))).bundle,
    to,
  );
  expect(feed).toMatchObject({ stored: 3, refusals: [{ object_id: theirs.id }] });
  expect(await idsIn(to, member)).not.toContain(secret.id);
  expect((await member.add(to.path, [revised(fetched)])).body.failure_count).toBe(1);
});

test('a failing feed waits as long as it is asked to, and shows in the metrics', async () => {
  let answer = (response) => response.writeHead(429, { 'Retry-After': '900' }).end();
  const source = await serving((response) => answer(response));
  const feed = await mirror(source.bundle, await newCollection(), { interval_secs: 1 });
  expect(feed).toMatchObject({ status: 'failing', last_error: expect.stringContaining('429, wait 15m') });
  expect(Date.parse(feed.next_run_at) - Date.parse(feed.last_attempt_at)).toBeGreaterThanOrEqual(900_000);
  await server.sql(`update parapet_feeds set created_at = now() - interval '1 hour'`);
  async function gauges() {
    const response = await fetch(`${server.url}/metrics`, { headers: { Authorization: `Bearer ${token}` } });
    return (await response.text()).match(/(?<=^parapet_feeds_).*/gm);
  }
  expect(await gauges()).toEqual(['active 1', 'paused 0', 'failing 1', 'stale 1']);

  answer = asBundle([]);
  expect(await runAgain(admin, feed)).toMatchObject({ status: 'waiting', failures: 0, last_error: null });
  expect(await gauges()).toEqual(['active 1', 'paused 0', 'failing 0', 'stale 0']);
});

test('a stalled feed delays no other, and ends when it is paused or its collection is deleted', async () => {
  const stalled = await serving(() => {});
  const to = await newCollection();
  const feed = await create('feeds', { url: stalled.bundle, collection: to.id });
  await expect.poll(() => stalled.requests.length).toBe(1);
  expect((await mirror((await serving(asBundle(tools(2)))).bundle, to)).stored).toBe(2);

  expect((await patch(feed, { paused: true })).body).toMatchObject({ status: 'paused', next_run_at: null });
  await expect.poll(() => stalled.requests[0].socket.destroyed).toBe(true);
  expect((await admin.send('POST', `/management/feeds/${feed.id}/run`)).status).toBe(409);
  await patch(feed, { paused: false });
  await expect.poll(() => stalled.requests.length).toBe(2);

  expect((await admin.delete(`/management/collections/${to.id}`)).status).toBe(200);
  expect((await admin.get('/management/feeds')).body.feeds).toEqual([]);
  await expect.poll(() => stalled.requests[1].socket.destroyed).toBe(true);
});
