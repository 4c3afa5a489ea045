import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { type apiClient, expectRefusal, keyClient, newPentest, setUpOwner } from '../../support/tracker.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
let pentest: Awaited<ReturnType<typeof newPentest>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});
beforeEach(async () => {
  pentest = await newPentest(owner);
});

const add = (kind, value, fields = {}) => owner.post(`${pentest.path}/assets`, { kind, value, ...fields });
const observe = (asset, kind, value, fields = {}) =>
  owner.post(`${pentest.path}/observations`, { asset_id: asset.id, kind, value, ...fields });
const alias = (asset, value) => owner.post(`/assets/${asset.id}/aliases`, { value });
const post = (path, body) => owner.send('POST', pentest.path + path, body);
const items = async (path) => (await owner.get(pentest.path + path)).items;
const values = async (path) => (await items(path)).map((item) => item.value);

function importPort(address, port, name = '') {
  const names = name && `<hostnames><hostname name="${name}" type="user"/></hostnames>`;
  return owner.post(
    `${pentest.path}/ingest`,
    `<nmaprun scanner="nmap"><host><status state="up"/><address addr="${address}" addrtype="ipv4"/>${names}<ports>
      <port protocol="tcp" portid="${port}"><state state="open"/></port></ports></host></nmaprun>`,
  );
}

describe('assets', () => {
  test('one of several racing spellings is created', async () => {
    const spellings = [' Bücher.Example. ', 'xn--bcher-kva.example', 'BÜCHER.example'];
    const replies = await Promise.all(spellings.map((value) => post('/assets', { kind: 'Domain', value })));
    expect(replies.map(({ status }) => status).sort()).toEqual([201, 409, 409]);
    expect(await items('/assets')).toMatchObject([
      {
        kind: 'domain',
        value: 'xn--bcher-kva.example',
        reachability: 'unknown',
        scope: 'undecided',
        notes: null,
      },
    ]);
  });

  test('bad input names its cause', async () => {
    await expectRefusal(post('/assets', { value: 'example.com' }), 400, /kind/);
    await expectRefusal(post('/assets', { kind: 'host', value: 'a' }), 400, /domain, ip, url, api, mobile/);
    await expectRefusal(post('/assets', { kind: 'ip', value: '010.0.0.1' }), 400, /ambiguous/);
    await expectRefusal(post('/assets', { kind: 'mobile', value: 'a\0' }), 400, /NUL/);
    await expectRefusal(post('/assets', { kind: 'mobile', value: '語'.repeat(700) }), 400, /2048 bytes/);
    await expectRefusal(owner.send('GET', `${pentest.path}/assets/urls`), 400, /value or asset_id/);
  });

  test('PATCH changes only what is sent, and checks the value against the kind', async () => {
    const asset = await add('domain', 'a.example', { notes: 'first', reachability: 'up' });
    await add('domain', 'b.example');
    const path = `/assets/${asset.id}`;
    expect(await owner.patch(path, {})).toEqual(asset);
    expect(await owner.patch(path, { notes: null, value: 'A.example.' })).toEqual({ ...asset, notes: null });
    await expectRefusal(owner.send('PATCH', path, { value: 'B.example' }), 409, /b\.example/);
    await expectRefusal(owner.send('PATCH', path, { kind: 'ip' }), 400, /not an IP address/);
    expect(await owner.patch(path, { kind: 'ip', value: '2001:DB8:0::1' })).toMatchObject({
      value: '2001:db8::1',
    });
  });

  test('findings follow a new value, and touched checks outlive a new kind', async () => {
    const asset = await add('url', 'https://a.example/');
    const links = (value) => ({
      affected_asset: value,
      tags: `web,asset:${value},asset:https://a.example/x`,
    });
    const finding = await owner.post(`${pentest.path}/findings`, { title: 'XSS', ...links(asset.value) });
    const checks = `/checks?asset_id=${asset.id}&page_size=500`;
    const [touched, untouched] = await items(checks);
    await owner.patch(`${pentest.path}/checks/${touched.id}`, { notes: 'started' });
    await owner.patch(`/assets/${asset.id}`, { kind: 'api', value: 'b.example/v1/' });
    expect(await owner.get(`/findings/${finding.id}`)).toMatchObject(links('b.example/v1'));
    const refs = (await items(checks)).map((check) => check.ref);
    expect(refs).toContain(touched.ref);
    expect(refs).not.toContain(untouched.ref);
  });

  test('effective scope follows creation, marking, renaming and deletion', async () => {
    const url = await add('url', 'https://app.example.com');
    const effective = async () => (await owner.get(`/assets/${url.id}`)).effective_scope;
    const wildcard = await add('domain', '*.example.com', { scope: 'in_scope' });
    expect(await effective()).toBe('in_scope');
    const host = await add('domain', 'app.example.com');
    expect(host.effective_scope).toBe('in_scope');
    await owner.patch(`/assets/${host.id}`, { scope: 'out_of_scope' });
    expect(await effective()).toBe('out_of_scope');
    await owner.patch(`/assets/${host.id}`, { scope: 'in_scope' });
    await owner.patch(`/assets/${wildcard.id}`, { value: '*.example.org' });
    expect(await effective()).toBe('in_scope');
    await owner.delete(`/assets/${host.id}`);
    expect(await effective()).toBe('undecided');
  });

  test("an agent's key has no way to widen scope", async () => {
    const agent = await keyClient(server, owner, { pentest_id: pentest.id });
    const excluded = await add('domain', 'no.example', { scope: 'out_of_scope' });
    const included = await add('mobile', 'yes.example', { scope: 'in_scope' });
    const seen = await observe(included, 'ip', '192.0.2.1');
    for (const [method, path, body] of [
      ['POST', `${pentest.path}/assets`, { kind: 'ip', value: '192.0.2.1', scope: 'in_scope' }],
      ['POST', `${pentest.path}/assets/promote`, { observation_id: seen.id, scope: 'in_scope' }],
      ['PATCH', `/assets/${excluded.id}`, { scope: 'undecided' }],
      ['PATCH', `/assets/${excluded.id}`, { value: 'other.example' }],
      ['PATCH', `/assets/${excluded.id}`, { kind: 'mobile' }],
      ['PATCH', `/assets/${excluded.id}`, { kind: 'api' }],
      ['PATCH', `/assets/${included.id}`, { value: 'other.example' }],
      ['PATCH', `/assets/${included.id}`, { kind: 'domain' }],
      ['DELETE', `/assets/${excluded.id}`],
      ['DELETE', `${pentest.path}/assets/by-value?value=no.example`],
      ['POST', `/assets/${excluded.id}/demote`, { parent_asset_id: included.id }],
    ] as const) {
      await expectRefusal(agent.send(method, path, body), 403, /can_change_scope/);
    }
    await agent.patch(`/assets/${included.id}`, { value: 'yes.example', notes: 'tested' });
    await agent.patch(`/assets/${included.id}`, { scope: 'out_of_scope' });
  });

  test('deleting by value takes any spelling, and the ports go too', async () => {
    await importPort('192.0.2.1', 80, 'www.example.com');
    await add('mobile', 'com.Example.App');
    await add('domain', 'com.example.app');
    const remove = (value) => owner.send('DELETE', `${pentest.path}/assets/by-value?value=${value}`);
    expect((await remove('::ffff:192.0.2.1')).status).toBe(204);
    expect((await remove('com.Example.App')).status).toBe(204);
    await expectRefusal(remove('192.0.2.1'), 404, /192\.0\.2\.1/);
    await expectRefusal(remove('No such app'), 404, /No such app/);
    expect(await values('/assets')).toEqual(['com.example.app']);
    expect(await items('/ports')).toMatchObject([{ host: 'www.example.com' }]);
    expect(await items('/observations')).toEqual([]);
  });

  test('organization-wide lists name the engagement, and an agent sees its own alone', async () => {
    const first = pentest;
    await observe(await add('domain', 'wide.example'), 'note', 'wide');
    pentest = await newPentest(owner);
    await observe(await add('domain', 'wide.example'), 'note', 'wide');
    const agent = await keyClient(server, owner, { pentest_id: pentest.id });
    for (const list of ['/assets?q=WIDE', '/observations?q=WIDE']) {
      const codes = async (client, filter = '') =>
        (await client.get(list + filter)).items.map((item) => item.pentest_code);
      expect(await codes(owner)).toEqual([first.code, pentest.code]);
      expect(await codes(owner, `&pentest_id=${first.id}`)).toEqual([first.code]);
      expect(await codes(agent)).toEqual([pentest.code]);
    }
  });
});

describe('aliases', () => {
  test('a value is an asset or an alias, never both', async () => {
    const [asset, other] = [await add('ip', '192.0.2.1'), await add('domain', 'other.example')];
    const added = await alias(asset, 'WWW.Example.com.');
    expect((await owner.get(`/assets/${asset.id}/aliases`)).items).toEqual([
      { ...added, value: 'www.example.com' },
    ]);
    const taken = { value: 'www.example.com' };
    await expectRefusal(post('/assets', { kind: 'domain', ...taken }), 409, /alias of "192.0.2.1"/);
    await expectRefusal(owner.send('PATCH', `/assets/${other.id}`, taken), 409, /alias of "192.0.2.1"/);
    await expectRefusal(
      owner.send('POST', `/assets/${other.id}/aliases`, taken),
      409,
      /alias of "192.0.2.1"/,
    );
    await expectRefusal(
      owner.send('POST', `/assets/${other.id}/aliases`, { value: asset.value }),
      409,
      /The asset "192.0.2.1" already exists/,
    );
    await owner.delete(`/assets/${asset.id}/aliases/${added.id}`);
    await add('domain', taken.value);
  });

  test('look-ups by an alias reach its asset', async () => {
    await importPort('192.0.2.1', 22);
    await importPort('192.0.2.2', 443, 'www.example.com');
    const [asset] = await items('/assets?value=192.0.2.1');
    await alias(asset, 'www.example.com');
    expect(await items('/assets/ports?value=*.example.com')).toMatchObject([{ port: 443 }]);
    expect(await values('/assets?q=www')).toEqual(['192.0.2.1']);
    expect(await values('/assets?value=WWW.example.com.')).toEqual(['192.0.2.1']);
    const ports = [
      { host: '192.0.2.1', port: 22 },
      { host: 'www.example.com', port: 443 },
    ];
    expect(await items('/assets/ports?value=WWW.example.com')).toMatchObject(ports);
    expect(await items(`/assets/ports?asset_id=${asset.id}&port=22`)).toMatchObject([ports[0]]);
    const noted = await owner.post(`${pentest.path}/observations`, {
      asset: 'www.example.com',
      value: 'hello',
    });
    expect(noted).toMatchObject({ asset_id: asset.id, kind: 'note' });
    await owner.delete(`${pentest.path}/assets/by-value?value=www.example.com`);
    expect(await values('/assets')).toEqual(['192.0.2.2']);
  });
});

describe('observations', () => {
  test('they are unique per asset, kind and value, and can be changed', async () => {
    const asset = await add('domain', 'example.com');
    const first = await observe(asset, 'Subdomain', 'WWW.example.com.', { data: { ttl: 5 }, source: 'crt' });
    expect(first).toMatchObject({ value: 'www.example.com', data: { ttl: 5 }, last_seen: first.first_seen });
    const again = { asset_id: asset.id, kind: 'subdomain', value: 'www.example.com', data: { ttl: 9 } };
    await expectRefusal(post('/observations', again), 409, /www\.example\.com/);
    expect(await owner.get(`/observations/${first.id}`)).toEqual(first);

    const note = await observe(asset, 'note', 'WWW.example.com');
    await expectRefusal(
      owner.send('PATCH', `/observations/${note.id}`, { kind: 'subdomain' }),
      409,
      /already/,
    );
    const changes = { data: null, source: null, notes: 'n' };
    expect(await owner.patch(`/observations/${first.id}`, changes)).toEqual({
      ...first,
      ...changes,
      data: {},
    });
    expect((await owner.get(`/assets/${asset.id}/observations?kind=note`)).items).toEqual([note]);
    await owner.delete(`/observations/${note.id}`);
    expect(await values('/observations')).toEqual(['www.example.com']);
  });

  test('long values are stored, and data that cannot be is refused', async () => {
    const asset = await add('domain', 'example.com');
    const long = Array.from({ length: 2000 }, () => crypto.randomUUID()).join('');
    for (const kind of ['note', 'url', 'dns_record'])
      expect((await observe(asset, kind, long)).value).toBe(long);
    for (const [data, cause] of [
      ['{"a\\u0000":1}', /NUL/],
      ['{"a":["\\ud800"]}', /surrogate/],
      ['{"a":1e999}', /too large/],
      ['['.repeat(20_000) + ']'.repeat(20_000), /nests deeper/],
      [`"${'x'.repeat(300_000)}"`, /at most/],
    ] as const) {
      const body = `{"asset_id":${asset.id},"value":"v","data":${data}}`;
      const sent = owner.send('POST', `${pentest.path}/observations`, body, {
        'Content-Type': 'application/json',
      });
      await expectRefusal(sent, 400, cause);
    }
  });

  test('bulk merges what is known, and is all or nothing', async () => {
    const asset = await add('domain', 'example.com');
    const known = await observe(asset, 'ip', '192.0.2.1', {
      notes: 'mine',
      data: { a: 1 },
      last_seen: '2020-01-01',
    });
    const bulk = (list) => post('/observations/bulk', { asset_id: asset.id, items: list });
    await expectRefusal(bulk([{ value: 'fine' }, { kind: 'ip', value: 'nope' }]), 400, /items\[1\].*nope/);
    await expectRefusal(bulk([{ value: 'fine' }, { kind: 'nope', value: 'v' }]), 400, /items\[1\]\.kind/);
    await expectRefusal(bulk([{ value: 'fine' }, { asset: 'a.example', value: 'v' }]), 404, /items\[1\]/);
    expect(await items('/observations')).toEqual([known]);

    const { status, body } = await bulk([
      { value: 'z' },
      { kind: 'ip', value: '::ffff:192.0.2.1', notes: 'theirs', data: { b: 2 } },
      { value: 'a', data: [1] },
      { value: 'z' },
    ]);
    expect(status).toBe(201);
    expect(body).toMatchObject({
      created: 2,
      updated: 1,
      items: [
        { value: 'z' },
        { id: known.id, notes: 'mine', data: { a: 1, b: 2 }, first_seen: known.first_seen },
        { data: [1] },
      ],
    });
    expect(body.items[1].last_seen > known.last_seen).toBe(true);
  });

  test('promoting and demoting lead back to the same observation', async () => {
    const parent = await add('domain', 'example.com');
    await add('domain', '*.example.com', { scope: 'in_scope' });
    const seen = await observe(parent, 'subdomain', 'www.example.com', { source: 'crt' });
    const asset = await owner.post(`${pentest.path}/assets/promote`, { observation_id: seen.id });
    expect(asset).toMatchObject({
      kind: 'domain',
      value: seen.value,
      scope: 'undecided',
      effective_scope: 'in_scope',
    });
    await expectRefusal(post('/assets/promote', { observation_id: seen.id }), 409, /already exists/);
    const demote = (parent_asset_id) => owner.send('POST', `/assets/${asset.id}/demote`, { parent_asset_id });
    await expectRefusal(demote(asset.id), 400, /another asset/);
    expect((await demote(parent.id)).body).toMatchObject({ id: seen.id, source: 'crt' });
    expect(await values('/assets')).toEqual(['*.example.com', 'example.com']);

    const word = await observe(parent, 'technology', 'Vue.js');
    await expectRefusal(post('/assets/promote', { observation_id: word.id }), 400, /kind is required/);
    expect((await post('/assets/promote', { observation_id: word.id, kind: 'mobile' })).body.value).toBe(
      'Vue.js',
    );
  });

  test('demoting names the work that it would lose', async () => {
    const parent = await add('domain', 'example.com');
    const asset = await add('ip', '192.0.2.1', { notes: 'jump host' });
    await importPort('192.0.2.1', 22, 'jump.example.com');
    await alias(asset, 'gate.example.com');
    await owner.post(`${pentest.path}/findings`, { title: 'By value', affected_asset: '192.0.2.1' });
    await owner.post(`${pentest.path}/findings`, { title: 'By tag', tags: 'ssh, asset:GATE.example.com' });
    await owner.post(`${pentest.path}/findings`, { title: 'Elsewhere', tags: 'asset:192.0.2.10' });
    await owner.post(`/assets/${asset.id}/api-endpoints`, { method: 'GET', path: '/status' });
    const [check] = await items(`/checks?asset_id=${asset.id}`);
    await owner.patch(`${pentest.path}/checks/${check.id}`, { status: 'passed' });
    await expectRefusal(
      owner.send('POST', `/assets/${asset.id}/demote`, { parent_asset_id: parent.id }),
      409,
      /: 1 check, 2 findings, 1 API endpoint, 1 observation, 1 alias, 1 port, notes$/,
    );
  });
});

describe('look-ups', () => {
  test('URLs lie under a host, a wildcard or a base URL', async () => {
    const [host, other] = [await add('domain', 'a.example.com'), await add('ip', '2001:db8::1')];
    const base = await add('url', 'https://a.example.com/app');
    await observe(host, 'url', '/admin');
    for (const url of [
      'https://A.example.com/app',
      'https://a.example.com/app/login',
      'https://a.example.com/apple',
      'https://b.example.com/',
      'http://[2001:db8::2]:81/',
    ]) {
      await observe(other, 'url', url);
    }
    const underBase = ['https://a.example.com/app', 'https://a.example.com/app/login'];
    expect(await values(`/assets/urls?asset_id=${base.id}`)).toEqual(underBase);
    expect(await values('/assets/urls?value=A.example.com')).toEqual([
      '/admin',
      ...underBase,
      'https://a.example.com/apple',
    ]);
    expect(await values('/assets/urls?value=*.example.com&q=//b')).toEqual(['https://b.example.com/']);
    expect(await values('/assets/urls?value=2001:db8:0::2')).toEqual(['http://[2001:db8::2]:81/']);
  });

  test('URLs from earlier engagements leave out this one, later ones, and all for an agent', async () => {
    const engagements = [];
    for (const [page, starts_on] of [
      ['old', null],
      ['now', '2027-01-01'],
      ['later', null],
      ['backdated', '2025-01-01'],
    ]) {
      pentest = await newPentest(owner, { starts_on });
      engagements.push(pentest);
      await observe(await add('domain', 'repeat.example'), 'url', `https://repeat.example/${page}`);
    }
    pentest = engagements[1];
    const lookup = '/assets/urls/from-previous?value=repeat.example';
    expect(await items(lookup)).toMatchObject([
      { url: 'https://repeat.example/backdated', pentest_id: engagements[3].id },
      { url: 'https://repeat.example/old', pentest_code: engagements[0].code },
    ]);
    const agent = await keyClient(server, owner, { pentest_id: pentest.id });
    expect((await agent.get(pentest.path + lookup)).items).toEqual([]);
  });

  test('related hosts are found in both directions', async () => {
    const name = await add('domain', 'www.example.com');
    await importPort('192.0.2.1', 80, 'www.example.com');
    await observe(name, 'ip', '2001:db8::1');
    await observe(name, 'dns_record', 'CDN.example.net.');
    await observe(name, 'dns_record', 'v=spf1 -all');
    await alias(name, 'web.example.com');
    expect(await items('/assets/related?value=www.example.com')).toEqual([
      { value: '192.0.2.1', kind: 'ip', relation: 'observed_on', asset_id: expect.any(Number) },
      { value: '2001:db8::1', kind: 'ip', relation: 'observed', asset_id: null },
      { value: 'cdn.example.net', kind: 'domain', relation: 'observed', asset_id: null },
      { value: 'web.example.com', kind: 'domain', relation: 'alias', asset_id: name.id },
    ]);
    expect(await values('/assets/related?value=192.0.2.1')).toEqual(['www.example.com']);
    expect(await values('/assets/related?value=http://192.0.2.1/')).toEqual(['192.0.2.1', 'www.example.com']);
    await add('mobile', 'My App');
    for (const list of ['related', 'urls', 'ports'])
      expect(await items(`/assets/${list}?value=My App`)).toEqual([]);
  });
});
