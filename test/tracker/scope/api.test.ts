import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import { type apiClient, expectRefusal, keyClient, newPentest, setUpOwner } from '../../support/tracker.ts';
import { addresses, anyRange, anyScope, anyValue, expectedScope } from './model.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const itemsOf = async (path) => (await owner.get(path)).items;
const mark = (path, scope, ...values) => owner.post(`${path}/assets/scope/bulk`, { values, scope });
const scanOf = (...hosts) =>
  nmapReport(...hosts.map((address) => nmapHost({ address, ports: [nmapPort(22)] })));
const cidrsAt = async (path) => (await itemsOf(path)).map(({ cidr }) => cidr);
async function scopesIn(path) {
  const assets = await itemsOf(`${path}/assets`);
  return Object.fromEntries(assets.map((asset) => [asset.value, `${asset.scope} ${asset.effective_scope}`]));
}

describe('ranges', () => {
  test('are declared, filtered, changed and removed, and never expanded', async () => {
    const { path, id } = await newPentest(owner);
    const ranges = `${path}/ip-ranges`;
    const wide = await owner.post(ranges, { cidr: '2001:DB8::/32', label: 'Office' });
    expect(wide).toEqual({
      id: expect.any(Number),
      pentest_id: id,
      cidr: '2001:db8::/32',
      first_address: '2001:db8::',
      last_address: '2001:db8:ffff:ffff:ffff:ffff:ffff:ffff',
      effective_scope: 'undecided',
      size: String(2n ** 96n),
      label: 'Office',
      scope: 'undecided',
      notes: null,
    });
    expect(await owner.post(ranges, { cidr: '10.1.2.3/8', scope: 'IN_SCOPE' })).toMatchObject({
      size: 2 ** 24,
    });
    const single = await owner.post(ranges, { cidr: '10.0.0.9' });
    expect(await itemsOf(`${path}/assets`)).toEqual([]);

    expect(await cidrsAt(ranges)).toEqual(['10.0.0.0/8', '10.0.0.9/32', '2001:db8::/32']);
    expect(await cidrsAt(`${ranges}?q=office`)).toEqual(['2001:db8::/32']);
    expect(await cidrsAt(`${ranges}?scope=undecided&contains=::ffff:10.0.0.9`)).toEqual(['10.0.0.9/32']);
    expect(await cidrsAt(`${path}/assets/ranges?value=http://10.0.0.9/x`)).toEqual([
      '10.0.0.9/32',
      '10.0.0.0/8',
    ]);
    expect(await cidrsAt(`${path}/assets/ranges?value=example.com`)).toEqual([]);

    await expectRefusal(
      owner.send('POST', ranges, { cidr: '10.0.0.0-10.255.255.255' }),
      409,
      /10.0.0.0\/8 is already/,
    );
    await expectRefusal(
      owner.send('PATCH', `${ranges}/${single.id}`, { cidr: '10.0.0.0/8' }),
      409,
      /already/,
    );
    await expectRefusal(owner.send('POST', ranges, { cidr: '10.0.0.0/33' }), 400, /^cidr .*0 to 32/);
    expect(await owner.patch(`${ranges}/${wide.id}`, {})).toEqual(wide);
    expect(await owner.patch(`${ranges}/${wide.id}`, { label: null })).toEqual({ ...wide, label: null });
    await owner.delete(`${ranges}/${wide.id}`);
    expect(await cidrsAt(`${ranges}?sort=-cidr`)).toEqual(['10.0.0.9/32', '10.0.0.0/8']);
  });

  test('apply marks the known addresses and never lifts an exclusion', async () => {
    const { path } = await newPentest(owner);
    await mark(path, 'undecided', '10.0.0.1', '10.0.0.130', '10.0.1.1', 'http://10.0.0.1/');
    await mark(path, 'out_of_scope', '10.0.0.2', '10.0.0.128/25');
    const apply = (cidr, scope) => owner.send('POST', `${path}/ip-ranges/apply`, { cidr, scope });

    const { body: first } = await apply('10.0.0.0/24', 'in_scope');
    expect(first).toMatchObject({ range: { cidr: '10.0.0.0/24', scope: 'in_scope' }, updated: 1 });
    expect((await apply('10.0.0.0/24', 'in_scope')).body).toEqual({ ...first, updated: 0 });
    await expectRefusal(apply('10.0.0.128/25', 'in_scope'), 409, /never lifts an exclusion/);
    expect(await scopesIn(path)).toEqual({
      '10.0.0.1': 'in_scope in_scope',
      'http://10.0.0.1/': 'undecided in_scope',
      '10.0.0.2': 'out_of_scope out_of_scope',
      '10.0.0.130': 'undecided out_of_scope',
      '10.0.1.1': 'undecided undecided',
    });
    expect((await apply('10.0.0.0/24', 'out_of_scope')).body.updated).toBe(2);
  });
});

describe('marking by value', () => {
  test('creates what is missing, finds any spelling, and takes ranges in bulk', async () => {
    const { path } = await newPentest(owner);
    const markOne = (value, kind?) =>
      owner.send('POST', `${path}/assets/scope`, { value, kind, scope: 'in_scope' });
    const { body: app } = await markOne('com.Example.App', 'mobile');
    expect(app).toMatchObject({ kind: 'mobile', scope: 'in_scope', effective_scope: 'in_scope' });
    await expectRefusal(markOne('10.0.0.0/24'), 400, /is a range/);

    const reply = await mark(
      path,
      'out_of_scope',
      'Example.COM.',
      'example.com',
      'com.Example.App',
      '10.0.0.1-9',
      '::ffff:10.0.1.1',
    );
    expect(reply).toMatchObject({
      created: 3,
      updated: 1,
      items: [{ kind: 'domain', value: 'example.com' }, { id: app.id }, { kind: 'ip', value: '10.0.1.1' }],
      ranges: [{ cidr: '10.0.0.1-10.0.0.9', scope: 'out_of_scope' }],
    });
  });

  test.each(['010.0.0.1', '10.0.0.0/40', 'two words', '', 'a\0b', '\ud800'])(
    '%j fails the whole list',
    async (bad) => {
      const { path } = await newPentest(owner);
      const values = ['example.com', '10.0.0.0/24', bad];
      await expectRefusal(
        owner.send('POST', `${path}/assets/scope/bulk`, { values, scope: 'in_scope' }),
        400,
        /^values\[2\] /,
      );
      expect([...(await itemsOf(`${path}/assets`)), ...(await itemsOf(`${path}/ip-ranges`))]).toEqual([]);
    },
  );

  test('an alias cannot be marked, and takes no scope from its asset', async () => {
    const { path } = await newPentest(owner);
    const [asset] = (await mark(path, 'in_scope', 'example.com')).items;
    await owner.post(`/assets/${asset.id}/aliases`, { value: 'cdn.example.net' });
    for (const scope of ['in_scope', 'out_of_scope']) {
      await expectRefusal(
        owner.send('POST', `${path}/assets/scope`, { value: 'CDN.example.net', scope }),
        409,
        /alias of "example.com"/,
      );
    }
    expect((await mark(path, 'undecided', 'https://cdn.example.net/')).items[0].effective_scope).toBe(
      'undecided',
    );
  });

  test('a long list of wildcards reaches the names below each', async () => {
    const { path } = await newPentest(owner);
    await mark(path, 'undecided', 'www.zone29.example', 'www.zone30.example');
    await mark(path, 'in_scope', ...Array.from({ length: 30 }, (_, n) => `*.zone${n}.example`));
    expect(await scopesIn(path)).toMatchObject({
      'www.zone29.example': 'undecided in_scope',
      'www.zone30.example': 'undecided undecided',
    });
  });
});

test('an agent narrows scope, and widens it only with can_change_scope', async () => {
  const { path, id } = await newPentest(owner);
  const agent = await keyClient(server, owner, { pentest_id: id });
  const trusted = await keyClient(server, owner, { pentest_id: id, can_change_scope: true });
  await mark(path, 'undecided', '10.0.0.1');
  const [allowed] = (await mark(path, 'in_scope', '10.0.0.0/24')).ranges;
  const excluded = await agent.post(`${path}/ip-ranges`, { cidr: '10.0.0.128/25', scope: 'out_of_scope' });
  await agent.post(`${path}/assets/scope`, { value: 'example.com', scope: 'out_of_scope' });
  await agent.patch(`${path}/ip-ranges/${allowed.id}`, { label: 'DMZ', cidr: '10.0.0.0-255' });

  const widenings = [
    ['POST', 'ip-ranges', { cidr: '10.1.0.0/24', scope: 'in_scope' }],
    ['POST', 'ip-ranges/apply', { cidr: '10.0.0.0/24', scope: 'in_scope' }],
    ['PATCH', `ip-ranges/${allowed.id}`, { cidr: '10.0.0.0/16' }],
    ['PATCH', `ip-ranges/${excluded.id}`, { cidr: '10.0.0.128/26' }],
    ['POST', 'assets/scope', { value: 'example.com', scope: 'undecided' }],
    ['POST', 'assets/scope', { value: 'new.example.com', scope: 'in_scope' }],
    ['POST', 'assets/scope/bulk', { values: ['10.2.0.0/24'], scope: 'in_scope' }],
    ['DELETE', `ip-ranges/${excluded.id}`],
  ];
  const lifts = [
    ['PATCH', `ip-ranges/${excluded.id}`, { scope: 'undecided' }],
    ['POST', 'assets/scope/bulk', { values: ['10.0.0.128/25'], scope: 'undecided' }],
  ];
  for (const [method, route, body] of [...widenings, ...lifts]) {
    await expectRefusal(agent.send(method, `${path}/${route}`, body), 403, /can_change_scope/);
  }
  for (const [method, route, body] of widenings) {
    expect((await trusted.send(method, `${path}/${route}`, body)).status).toBeLessThan(300);
  }
  await agent.delete(`${path}/ip-ranges/${allowed.id}`);
});

test('an import takes scope from the markings, changes none, and names the excluded hosts', async () => {
  const { path } = await newPentest(owner);
  await mark(path, 'in_scope', '10.0.0.0/24');
  await mark(path, 'out_of_scope', '10.0.0.2');
  const { warnings } = await owner.post(`${path}/ingest`, scanOf('10.0.0.1', '10.0.0.2', '10.0.1.1'));
  expect(warnings).toEqual([expect.stringMatching(/10\.0\.0\.2 is out of scope/)]);
  expect(await scopesIn(path)).toEqual({
    '10.0.0.1': 'undecided in_scope',
    '10.0.0.2': 'out_of_scope out_of_scope',
    '10.0.1.1': 'undecided undecided',
  });
});

describe('the range map', () => {
  test('nests ranges, addresses, names and ports', async () => {
    const { path } = await newPentest(owner);
    await mark(path, 'in_scope', '10.0.0.0/16', '10.0.0.0/24', '10.0.255.0-10.1.0.9', '*.example.com');
    await owner.post(`${path}/ingest`, scanOf('10.0.0.1', '10.0.1.1', '10.1.0.9', '2001:db8::1'));
    const [www, host] = (await mark(path, 'undecided', 'www.example.com', '10.0.0.1')).items;
    const observe = (asset, kind, value) =>
      owner.post(`${path}/observations`, { asset_id: asset.id, kind, value });
    await observe(www, 'ip', '10.0.0.1');
    await observe(host, 'dns_record', 'www.example.com');
    await observe(host, 'dns_record', 'ptr.example.net');

    const names = [
      { id: null, value: 'ptr.example.net', effective_scope: 'undecided' },
      { id: www.id, value: 'www.example.com', effective_scope: 'in_scope' },
    ];
    const inner = {
      cidr: '10.0.0.0/24',
      addresses: [{ value: '10.0.0.1', names, ports: [{ port: 22, state: 'open' }] }],
    };
    expect(await owner.get(`${path}/range-map`)).toMatchObject({
      ranges: [
        { cidr: '10.0.0.0/16', ranges: [inner], addresses: [{ value: '10.0.1.1' }] },
        { cidr: '10.0.255.0-10.1.0.9', ranges: [], addresses: [{ value: '10.1.0.9' }] },
      ],
      outside: [{ value: '2001:db8::1', effective_scope: 'undecided' }],
      names: [{ value: '*.example.com' }],
      truncated: false,
    });
  });

  test('lists only open ports', async () => {
    const { path } = await newPentest(owner);
    const ports = [nmapPort(21, 'closed'), nmapPort(22), nmapPort(23, 'filtered')];
    await owner.post(`${path}/ingest`, nmapReport(nmapHost({ ports })));
    const hosts = [{ ports: [{ port: 22 }] }];
    expect((await owner.get(`${path}/range-map`)).outside).toMatchObject(hosts);
    expect((await owner.get(`${path}/range-map/branch?of=outside`)).items).toMatchObject(hosts);
  });

  test('bounds its depth and its size, and says when it was cut', async () => {
    const { path } = await newPentest(owner);
    await mark(
      path,
      'in_scope',
      ...Array.from({ length: 10_000 }, (_, n) => `10.0.0.0-10.0.${n >> 8}.${n & 255}`),
    );
    const map = await owner.get(`${path}/range-map`);
    let level = map.ranges;
    for (let depth = 1; depth < 32; depth++) level = level[0].ranges;
    expect([map.truncated, level.length]).toEqual([false, 10_000 - 31]);
    await mark(path, 'in_scope', '192.0.2.0/24');
    expect((await owner.get(`${path}/range-map`)).truncated).toBe(true);
  });
});

test('the stored effective scope stays true through any sequence of calls', async () => {
  const step = fc.record({
    action: fc.nat(9),
    pick: fc.nat(),
    value: anyValue,
    cidr: anyRange,
    scope: anyScope,
    list: fc.array(fc.oneof(anyValue, anyValue, anyRange), { minLength: 1, maxLength: 6 }),
  });
  const property = fc.asyncProperty(fc.array(step, { minLength: 25, maxLength: 25 }), async (steps) => {
    const { path } = await newPentest(owner);
    let assets: { id; value; effective_scope }[] = [];
    let ranges: { id }[] = [];
    for (const { action, pick, value, cidr, scope, list } of steps) {
      const asset = `/assets/${assets[pick % assets.length]?.id ?? 999_999}`;
      const range = `${path}/ip-ranges/${ranges[pick % ranges.length]?.id ?? 999_999}`;
      const kind = value.includes('://') ? 'url' : addresses.includes(value) ? 'ip' : 'domain';
      const calls = [
        ['POST', `${path}/assets/scope/bulk`, { values: list, scope }],
        ['POST', `${path}/assets/scope`, { value, scope }],
        ['POST', `${path}/assets`, { kind, value, scope }],
        ['PATCH', asset, pick % 2 ? { scope } : { kind, value }],
        ['DELETE', asset],
        ['POST', `${path}/ip-ranges`, { cidr, scope }],
        ['POST', `${path}/ip-ranges/apply`, { cidr, scope }],
        ['PATCH', range, pick % 2 ? { scope } : { cidr }],
        ['DELETE', range],
        ['POST', `${path}/ingest`, scanOf(addresses[pick % addresses.length])],
      ];
      const [method, route, body] = calls[action] ?? [];
      expect([200, 201, 204, 404, 409]).toContain((await owner.send(method, route, body)).status);
      [assets, ranges] = await Promise.all([itemsOf(`${path}/assets`), itemsOf(`${path}/ip-ranges`)]);
      for (const { value, effective_scope } of assets) {
        expect(effective_scope, `${value} after ${method} ${route}`).toBe(
          expectedScope(value, assets, ranges),
        );
      }
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 8, endOnFailure: true });
}, 60_000);
