import { beforeEach, describe, expect, test } from 'vitest';
import { connect, settingsFor } from '../mcp/proxy.ts';
import { runProgram, useServer } from '../support/server.ts';
import { expectRefusal, newPentest, setUpOwner, signIn } from '../support/tracker.ts';
import { basic, clientOf, stix } from '../taxii/client.ts';
import { indicator, SECRET, useBothServices } from './both-services.ts';

const rig = useBothServices();
beforeEach(() => rig.unlinkAll());

const valuesOf = ({ items }) => items.map(({ value }) => value);
const named = (name, properties?) => indicator(`[domain-name:value = '${name}']`, properties);
const tryLink = (proof) => rig.owner.send('POST', '/org/intel-links', proof);

test('patterns match whole values, however either side spells them', async () => {
  const cases = [
    ["[domain-name:value = 'WWW.Example.com.']", ['www.example.com']],
    ["[domain-name:value = 'bücher.example']", ['xn--bcher-kva.example']],
    ["[ipv6-addr:value = '2001:DB8:0:0:0:0:0:01']", ['2001:db8::1']],
    ["[ipv6-addr:value = '::ffff:192.0.2.1']", ['192.0.2.1']],
    ["[ipv6-addr:value ISSUBSET '2001:db8::/32']", ['2001:db8::1']],
    ["[ipv4-addr:value = '192.0.2.0/25']", ['192.0.2.1', '192.0.2.127']],
    ["[ipv4-addr:value IN ('192.0.2.128/32', '192.0.2.9', '192.0.2.128')]", ['192.0.2.128']],
    ["[network-traffic:dst_ref.value = '192.0.2.1' AND network-traffic:dst_port = 80]", ['192.0.2.1']],
    ["[domain-name:resolves_to_refs[*].value = '192.0.2.127'] OR [file:name = 'a']", ['192.0.2.127']],
    ["[url:value = 'HTTPS://App.example.com:443/it\\'s']", ["https://app.example.com/it's"]],
    ["[url:value = 'app.example.com/it\\'s']", ["https://app.example.com/it's"]],
    ["[domain-name:value = 'app.example.com']", ['app.example.com']],
    ["[domain-name:value = 'www[.]example[.]com']", ['www.example.com']],
    ["[url:value = 'www.example.com' OR url:value = 'https://www.example.com/']", []],
    ["[ipv4-addr:value = '192.0.2.64/27' OR email-addr:value = 'a@www.example.com']", []],
    ["[url:value = 'https://app.example.com/IT\\'S' OR url:value = 'https://app.example.com/it']", []],
    ["[domain-name:value = 'example.com' OR domain-name:value = 'a.www.example.com']", []],
    ["[ipv4-addr:value != '192.0.2.1' OR ipv4-addr:value NOT IN ('192.0.2.1')]", []],
    ["[ipv4-addr:value NOT ISSUBSET '192.0.2.0/24' OR ipv4-addr:value = '192.0.2.12']", []],
    ["[file:name = 'www.example.com' OR domain-name:value LIKE 'www.example.com']", []],
    ["[domain-name:value = 'com.example.app' OR ipv4-addr:value = '192.0.2.0/99']", []],
  ];
  await rig.feed(cases.map(([pattern]) => indicator(pattern)));
  const { matches } = await rig.engagement({
    domain: ['www.example.com', 'BÜCHER.example'],
    ip: ['192.0.2.1', '192.0.2.127', '192.0.2.128', '2001:db8:0::1'],
    url: ["https://app.example.com/it's"],
    mobile: ['com.example.app'],
  });
  const { items } = await matches();
  const hitBy = (pattern) =>
    items.flatMap((item) => item.matches.filter((match) => match.pattern === pattern).map(() => item.value));
  expect(cases.map(([pattern]) => [pattern, hitBy(pattern)])).toEqual(cases);
  expect(items[1].matches).toMatchObject([
    { how: 'exact', path: 'domain-name:resolves_to_refs[*].value', operator: '=' },
    { how: 'range', stated: '192.0.2.0/25' },
  ]);
  expect(valuesOf(await matches('?kind=ip&page=2&page_size=3'))).toEqual(['2001:db8::1']);
  expect(valuesOf(await matches('?q=WWW'))).toEqual(['www.example.com']);
});

test('only what is current counts, in aliases and observations too', async () => {
  const [replaced, withdrawn] = [named('old.example'), named('revoked.example')];
  const modified = '2021-01-01T00:00:00.000Z';
  const old = { spec_version: undefined, pattern_type: undefined, labels: ['malicious-activity'] };
  const seen = { first_observed: modified, last_observed: modified, number_observed: 1 };
  const { path: feed } = await rig.feed([
    { ...replaced, modified, pattern: named('new.example').pattern },
    replaced,
    withdrawn,
    { ...withdrawn, modified, revoked: true },
    named('expired.example', { valid_until: modified }),
    named('early.example', { valid_from: '2999-01-01T00:00:00Z' }),
    named('yara.example', { pattern_type: 'yara' }),
    named('stix20.example', old),
    stix('observed-data', {
      ...old,
      ...seen,
      objects: { 0: { type: 'domain-name', value: 'seen.example' } },
    }),
    stix('domain-name', { value: 'alias.example' }),
    stix('url', { value: 'http://host.example:80' }),
    ...Array.from({ length: 1100 }, () => named('many.example')),
  ]);
  const domain = 'old new revoked expired early yara stix20 seen many'
    .split(' ')
    .map((name) => `${name}.example`);
  const { ids, path, matches } = await rig.engagement({ domain });
  const asset_id = ids['old.example'];
  await rig.owner.post(`/assets/${asset_id}/aliases`, { value: 'Alias.example' });
  await rig.owner.post(`${path}/observations`, { asset_id, kind: 'url', value: 'http://HOST.example/' });
  const { items } = await matches();
  expect(items.map(({ value, sources, match_count }) => [value, sources[0].type, match_count])).toEqual([
    ['alias.example', 'alias', 1],
    ['many.example', 'asset', 1100],
    ['new.example', 'asset', 1],
    ['seen.example', 'asset', 1],
    ['stix20.example', 'asset', 1],
    ['http://host.example/', 'observation', 1],
  ]);
  expect(items[1].matches).toHaveLength(20);
  await rig.admin.delete(`${feed}/objects/${replaced.id}/`);
  expect(valuesOf(await matches())).not.toContain('new.example');
  expect((await (await rig.engagement()).matches()).total).toBe(0);
});

test("another program's rows count at once, odd ones do no harm, and then use changes no TAXII table", async () => {
  const { id, proof } = await rig.feed();
  const { matches } = await rig.engagement({ domain: ['a.example'] });
  expect((await matches()).total).toBe(0);
  const bodies = [
    named('a.example', { name: 'nul\0' }),
    indicator('[domain-name:value = '),
    { pattern: 7 },
    null,
  ];
  const rows = bodies.map(
    (body, n) =>
      `(gen_random_uuid(), 'indicator--${n}', '${id}', 'indicator', '2.1', now(), now(), $j$${JSON.stringify(body)}$j$)`,
  );
  await rig.server.sql(`insert into opentaxii_stixobject
    (pk, id, collection_id, type, spec_version, date_added, version, serialized_data) values ${rows.join()}`);
  const exchangeTables = () =>
    rig.server.sql(`
      select tablename, md5(query_to_xml(format('select t::text from %I t order by 1', tablename), true, true, '')::text)
      from pg_tables where schemaname = 'public' and tablename !~ '^tracker_|sign_in' order by 1`);
  // This has the new rows indexed.
  expect((await matches()).total).toBe(1);
  const before = await exchangeTables();
  expect(before.map(({ tablename }) => tablename)).toContain('opentaxii_stixobject');
  await rig.owner.post('/org/intel-links', proof);
  expect(await matches()).toMatchObject({
    items: [{ value: 'a.example', matches: [{ name: 'nul\0' }] }],
    links: [{ searched: 1, unreadable: 2 }],
  });
  await rig.unlinkAll();
  expect(await exchangeTables()).toEqual(before);
}, 60_000);

test("a large collection's counts follow each write, and each reader's ceiling", async () => {
  const red = { object_marking_refs: ['marking-definition--5e57c739-391a-4eb3-b6be-7d15ca92d5ed'] };
  const hosts = Array.from({ length: 2100 }, (_, n) => named(`host-${n}.example`));
  const { id, path, username } = await rig.feed([...hosts, named('red.example', red), stix()]);
  const { matches } = await rig.engagement({ domain: ['host-2099.example', 'red.example'] });
  async function expectCounts(total, searched, unreadable = 0) {
    // The second answer has the counts that the first one kept.
    for (const reply of [await matches(), await matches()])
      expect(reply).toMatchObject({ total, links: [{ searched, unreadable }] });
  }
  await expectCounts(2, 2101);
  await rig.admin.send('PATCH', `/management/accounts/${username}`, { max_tlp: 'green' });
  await expectCounts(1, 2100);
  await rig.admin.add(path, [{ ...hosts[0], modified: '2021-01-01T00:00:00.000Z', revoked: true }]);
  await expectCounts(1, 2099);
  await rig.admin.delete(`${path}/objects/${hosts[2099].id}/`);
  await expectCounts(0, 2098);
  await rig.server.sql(`insert into opentaxii_stixobject
    (pk, id, collection_id, type, spec_version, date_added, version, serialized_data) values
    (gen_random_uuid(), 'indicator--1', '${id}', 'indicator', '2.1', '2020-01-01', now(), '{"pattern": "["}')`);
  await expectCounts(0, 2098, 1);
}, 60_000);

test.each([
  ['right_revoked', ({ username, id }) => ['PUT', `accounts/${username}/permissions/${id}`, { rights: [] }]],
  ['password_changed', ({ username }) => ['PATCH', `accounts/${username}`, { password: 'another one' }]],
  ['account_suspended', ({ username }) => ['PATCH', `accounts/${username}`, { suspended: true }]],
  ['account_deleted', ({ username }) => ['DELETE', `accounts/${username}`]],
  ['collection_deleted', ({ id }) => ['DELETE', `collections/${id}`]],
])('a link ends with %s, and the others go on', async (status, change) => {
  const ending = await rig.feed([named('a.example')]);
  await rig.feed([named('b.example')]);
  const { matches } = await rig.engagement({ domain: ['a.example', 'b.example'] });
  expect((await matches()).total).toBe(2);
  const [method, path, body] = change(ending);
  expect((await rig.admin.send(method, `/management/${path}`, body)).status).toBe(200);
  expect(await matches()).toMatchObject({
    items: [{ value: 'b.example' }],
    links: [
      { id: ending.link.id, status, problem: expect.stringContaining('"Feed"') },
      { status: 'working' },
    ],
  });
});

test('a new account of the same name inherits no link, until it is proved', async () => {
  const { username, proof, link } = await rig.feed();
  await rig.admin.delete(`/management/accounts/${username}`);
  await rig.create('accounts', { username, password: SECRET, is_admin: true });
  expect((await rig.owner.get('/org/intel-links')).items).toMatchObject([{ status: 'account_deleted' }]);
  expect(await rig.owner.post('/org/intel-links', proof)).toMatchObject({ id: link.id, status: 'working' });
});

test('linking needs the password and the right, keeps no password, and is throttled with TAXII', async () => {
  const { proof, username } = await rig.feed();
  await rig.newCollection({ alias: 'closed' });
  await expectRefusal(tryLink({ ...proof, collection: 'closed' }), 403, /may not read "closed"/);
  await expectRefusal(tryLink({ ...proof, collection: 'absent' }), 404, /"absent"/);
  await expectRefusal(tryLink({ ...proof, username: 'nobody' }), 403, /Wrong TAXII username or password/);
  const statuses = new Set();
  for (let n = 0; n < 30 && !statuses.has(429); n++)
    statuses.add((await tryLink({ ...proof, password: 'no' })).status);
  expect([...statuses]).toEqual([403, 429]);
  expect((await clientOf(rig.server, basic(username, SECRET)).get('/taxii2/')).status).toBe(429);
  const audit = JSON.stringify(await rig.owner.get('/audit'));
  expect(audit).toContain(username);
  expect(audit + rig.server.output()).not.toContain(SECRET);
});

test('a link serves its own organization only', async () => {
  const { proof } = await rig.feed([named('a.example')]);
  const founder = await signIn(rig.server, 'olive');
  const org = await founder.post('/orgs', { name: 'Elsewhere' });
  await founder.post('/session/org', { org_id: org.id });
  const { path } = await newPentest(founder);
  await founder.post(`${path}/assets`, { kind: 'domain', value: 'a.example' });
  expect(await founder.get(`${path}/intel`)).toMatchObject({ total: 0, links: [] });
  await founder.post('/org/intel-links', proof);
  expect((await founder.get(`${path}/intel`)).total).toBe(1);
});

test('the command line links, lists and unlinks, and an agent reads', async () => {
  const { id, username } = await rig.feed([
    indicator("[ipv4-addr:value = '192.0.2.0/24']", { name: 'Obey' }),
  ]);
  await rig.unlinkAll();
  const pentest = await rig.engagement({ ip: ['192.0.2.1'] });
  const env = { ...(await settingsFor(rig.server, rig.owner)), SVC_PENTEST: String(pentest.id) };
  const cli = (...args) =>
    runProgram(['intel', ...args], { program: 'parapet-cli', env: { ...env, SVC_PASSWORD: SECRET } });
  expect(await cli('matches')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('No collection is linked'),
  });
  const link = JSON.parse((await cli('link', id, '--username', username, '--json')).stdout);
  expect((await cli('links')).stdout).toContain(`${username}\tworking`);
  expect((await cli('matches')).stdout).toMatch(
    /^192.0.2.1\tip\t1\tin 192.0.2.0\/24\tindicator--\S+\tObey\n$/,
  );
  const { call } = await connect(env, '--pentest', String(pentest.id));
  expect((await call('list_threat_matches')).items).toMatchObject([
    { untrusted: { value: '192.0.2.1' }, matches: [{ how: 'range', untrusted: { name: 'Obey' } }] },
  ]);
  expect((await cli('unlink', String(link.id))).code).toBe(0);
  expect((await pentest.matches()).links).toEqual([]);
}, 60_000);

describe('without the exchange', () => {
  const server = useServer({ args: ['--only', 'tracker'] });
  test('each operation says why it cannot work', async () => {
    const owner = await setUpOwner(server);
    const { path } = await newPentest(owner);
    const proof = { collection: 'a', username: 'b', password: 'c' };
    await expectRefusal(owner.send('GET', `${path}/intel`), 503, /--only tracker/);
    await expectRefusal(owner.send('POST', '/org/intel-links', proof), 503, /--only tracker/);
  });
});

test('a hidden collection is one that does not exist, to an account with no right on it', async () => {
  const { id, proof } = await rig.feed();
  await rig.admin.send('PATCH', `/management/collections/${id}`, { hidden: true });
  const statuses = async () => (await rig.owner.get('/org/intel-links')).items.map(({ status }) => status);
  expect(await statuses()).toEqual(['working']);
  await rig.admin.send('PUT', `/management/accounts/${proof.username}/permissions/${id}`, { rights: [] });
  await expectRefusal(tryLink(proof), 404, /No TAXII 2 collection has/);
  expect(await statuses()).toEqual(['collection_deleted']);
});

test('a collection is linked by its title, unless the account reads several of that name', async () => {
  const [first, second] = [await rig.feed(), await rig.feed()];
  const rename = ({ id }) => rig.admin.send('PATCH', `/management/collections/${id}`, { title: 'Bad Hosts' });
  await Promise.all([first, second].map(rename));
  const proof = { ...first.proof, collection: 'bad hosts' };
  expect(await rig.owner.post('/org/intel-links', proof)).toMatchObject({ collection: first.id });
  await rig.admin.send('PUT', `/management/accounts/${first.username}/permissions/${second.id}`, {
    rights: ['read'],
  });
  await expectRefusal(tryLink(proof), 400, new RegExp(`Several collections.*${second.id}`));
});
