import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { namedReport } from '../../support/nmap.ts';
import { expectRefusal, keyClient } from '../../support/tracker.ts';
import { reachedBy } from '../scans/reached.ts';
import { useScanServer } from '../scans/scan-server.ts';

const scanning = useScanServer();
const NAME = 'db.example.invalid';

async function engagement() {
  const { owner } = scanning;
  const made = await scanning.engagement();
  const { path } = made;
  const check = (value) => owner.get(`${path}/scope/check?value=${encodeURIComponent(value)}`);
  return {
    ...made,
    check,
    allows: async (value) => (await check(value)).allowed,
    bulk: (scope, ...values) => owner.post(`${path}/assets/scope/bulk`, { values, scope }),
    asset: async (value) => (await owner.get(`${path}/assets?value=${encodeURIComponent(value)}`)).items[0],
    report: (address, name, type = 'user') => owner.post(`${path}/ingest`, namedReport(address, name, type)),
    /** The last numbers of the addresses in 192.0.2.0/29 that the tool is given. */
    async scanned() {
      const before = scanning.calls().length;
      await (await made.launch({ targets: ['192.0.2.0/29'], options: { ports: '22' } })).reaches('completed');
      return reachedBy(scanning.calls().slice(before))
        .map(({ address }) => Number(address.split('.')[3]))
        .sort();
    },
  };
}

const ALL = [0, 1, 2, 3, 4, 5, 6, 7];
const BUT_THREE = ALL.filter((each) => each !== 3);

describe('an excluded URL', () => {
  test('covers what is below it, by whole segments, until it is lifted', async () => {
    const { path, bulk, mark, asset, allows } = await engagement();
    await mark('*.example.com', 'in_scope');
    await scanning.owner.post(`${path}/assets`, {
      kind: 'url',
      value: 'https://app.example.com/admin/users',
    });
    const list = readFileSync(new URL('fixtures/scope-exclude-urls.txt', import.meta.url), 'utf8');
    await bulk(
      'out_of_scope',
      ...list.trim().split('\n'),
      'https://app.example.com/u/*/delete',
      'https://app.example.com/x?do=pay',
    );
    expect((await asset('https://app.example.com/admin/users')).effective_scope).toBe('out_of_scope');
    const closed = [
      '/admin',
      '/admin/',
      '/admin/a/b?c',
      '/ADMIN/a',
      '//admin',
      '/%61dmin',
      '/admin;v=1/a',
      '/a/..%2fadmin',
      '/u/7/delete/now',
      '/x?a=1&do=pay',
    ];
    const open = ['/', '/administrator', '/a/admin', '/u/7', '/x?do=payroll', '/x', ':8443/admin'];
    for (const rest of closed) expect(await allows(`https://app.example.com${rest}`), rest).toBe(false);
    for (const rest of open) expect(await allows(`https://app.example.com${rest}`), rest).toBe(true);
    expect(await allows('app.example.com/admin/users')).toBe(false);
    expect(await allows('https://pay.example.com/any/thing')).toBe(false);
    const later = await scanning.owner.post(`${path}/assets`, {
      kind: 'api',
      value: 'app.example.com/admin/v1',
    });
    expect(later.effective_scope).toBe('out_of_scope');

    await mark('https://app.example.com/admin/*', 'undecided');
    expect((await asset('https://app.example.com/admin/users')).effective_scope).toBe('in_scope');
  });

  test('that is a whole site keeps its port on that host out of scans and lists', async () => {
    const { path, mark, report, launch, check } = await engagement();
    await mark('https://192.0.2.1/', 'out_of_scope');
    await mark(`http://${NAME}:8080/*`, 'out_of_scope');
    await mark('https://192.0.2.3/admin', 'out_of_scope');
    await report('192.0.2.2', NAME);
    const scan = await launch({ targets: ['192.0.2.1-3'], options: { ports: '443,8080' } });
    await scan.reaches('completed');
    expect(
      reachedBy(scanning.calls())
        .map(({ address, ports }) => `${address} ${ports}`)
        .sort(),
    ).toEqual(['192.0.2.1 8080', '192.0.2.2 443', '192.0.2.3 443,8080']);
    const only = { tool: 'nmap', targets: ['192.0.2.1'], options: { ports: '443' } };
    await expectRefusal(scanning.owner.send('POST', `${path}/scans`, only), 400, 'serves https://192.0.2.1/');
    expect(await check('192.0.2.2:8080')).toMatchObject({ allowed: false, excluded_ports: [8080] });
    expect(await scanning.owner.get(`${path}/scope/targets`)).toMatchObject({
      exclusions: ['192.0.2.1', '192.0.2.2'],
      limited: expect.arrayContaining([
        { targets: ['192.0.2.1'], excluded_ports: [443] },
        { targets: ['192.0.2.2'], excluded_ports: [8080] },
      ]),
    });
  });
});

describe('an excluded name', () => {
  const observe =
    (asset, fields) =>
    ({ path }) =>
      scanning.owner.post(`${path}/observations`, { asset, ...fields });

  test.each([
    ['a scan that was aimed at it', ({ report }) => report('192.0.2.3', NAME)],
    ['a reverse name', ({ report }) => report('192.0.2.3', NAME, 'PTR')],
    ['an observed address', observe(NAME, { kind: 'ip', value: '192.0.2.3' })],
    ['a record in a zone file', observe(NAME, { kind: 'dns_record', value: 'db IN A 192.0.2.3' })],
    ["a subdomain's address", observe(NAME, { kind: 'subdomain', value: NAME, data: { ip: '192.0.2.3' } })],
    [
      'an alias',
      async ({ asset }) =>
        scanning.owner.post(`/assets/${(await asset(NAME)).id}/aliases`, { value: '192.0.2.3' }),
    ],
  ])('keeps out the address that %s gives', async (_, tie) => {
    const made = await engagement();
    await made.mark(NAME, 'out_of_scope');
    await tie(made);
    expect(await made.scanned()).toEqual(BUT_THREE);
    expect(await made.check('192.0.2.3')).toMatchObject({
      allowed: false,
      reason: expect.stringContaining(NAME),
    });
    expect((await scanning.owner.get(`${made.path}/scope/targets`)).exclusions).toEqual(['192.0.2.3']);
  });

  test.each(['db01.example.invalid', 'DB01', 'sql1'])(
    'keeps out the host that Nessus calls %s',
    async (name) => {
      const { path, mark, allows } = await engagement();
      await mark(name, 'out_of_scope');
      const tags = {
        'host-ip': '192.0.2.3',
        'host-fqdn': 'db01.example.invalid',
        'netbios-name': 'SQL1',
        hostname: 'db01',
      };
      const report = `<NessusClientData_v2><Report><ReportHost name="192.0.2.3"><HostProperties>
      ${Object.entries(tags)
        .map(([tag, value]) => `<tag name="${tag}">${value}</tag>`)
        .join('')}</HostProperties>
      <ReportItem port="5432" protocol="tcp" severity="3" pluginID="1" pluginName="Old release"/>
      </ReportHost></Report></NessusClientData_v2>`;
      await scanning.owner.post(`${path}/ingest`, report);
      expect(await allows('192.0.2.3')).toBe(false);
      expect((await scanning.owner.get(`${path}/occurrences`)).items).toMatchObject([{ out_of_scope: true }]);
    },
  );

  test('keeps out what it resolves to when a task starts', async () => {
    const { path, bulk, mark, launch } = await engagement();
    await bulk('in_scope', '127.0.0.1-2');
    await mark('localhost', 'out_of_scope');
    await (await launch({ targets: ['127.0.0.1-2'], options: { ports: '22' } })).reaches('completed');
    expect(reachedBy(scanning.calls()).map(({ address }) => address)).toEqual(['127.0.0.2']);
    expect((await scanning.owner.get(`${path}/scope/targets`)).targets).not.toContain('127.0.0.1');
  });

  test('stops a scan that is running, which goes on without its address', async () => {
    const { bulk, mark, launch } = await engagement();
    await bulk('in_scope', '127.0.0.1-2');
    scanning.tool.behave({ hang: true });
    const scan = await launch({ targets: ['127.0.0.1-2'], options: { ports: '22' } });
    await scanning.started();
    scanning.tool.behave({});
    await mark('localhost', 'out_of_scope');
    await scan.reaches('completed');
    expect(reachedBy(scanning.calls().slice(1)).map(({ address }) => address)).toEqual(['127.0.0.2']);
  });

  test('below a wildcard is still looked up once its asset is deleted, and in a retest', async () => {
    const { path, mark } = await engagement();
    await mark('*.example.invalid', 'out_of_scope');
    await scanning.owner.delete(
      `/assets/${(await scanning.owner.post(`${path}/assets`, { kind: 'domain', value: NAME })).id}`,
    );
    const retest = await scanning.owner.post(`${path}/retest`, {});
    const rows = await scanning.server.sql(
      `select name from tracker_name_addresses where pentest_id = ${retest.id}`,
    );
    expect(rows).toEqual([{ name: NAME }]);
  });

  test('that has no address is pointed out', async () => {
    const { path, mark, check } = await engagement();
    await mark(NAME, 'out_of_scope');
    const warning = expect.stringContaining(`${NAME} is out of scope, but has no known address`);
    expect((await scanning.owner.get(`${path}/scope/targets`)).warnings).toEqual([warning]);
    expect((await check(NAME)).notes).toEqual([warning]);
  });

  test('is overridden only by a later call that names that one address', async () => {
    const { id, path, mark, bulk, report, scanned, allows, asset } = await engagement();
    await mark('192.0.2.3', 'in_scope');
    await mark('*.example.invalid', 'out_of_scope');
    expect((await report('192.0.2.3', NAME)).warnings.join()).toContain(`192.0.2.3 is an address of ${NAME}`);
    await report('192.0.2.4', NAME);
    expect((await scanning.owner.get(`${path}/assets?kind=ip`)).items).toMatchObject([
      { kept_out: true },
      { kept_out: true },
    ]);
    const applied = await scanning.owner.post(`${path}/ip-ranges/apply`, {
      cidr: '192.0.2.0/29',
      scope: 'in_scope',
    });
    expect(applied).toMatchObject({ updated: 0, passed_over: [{ value: '192.0.2.4' }] });
    expect((await bulk('in_scope', '192.0.2.3', '192.0.2.4')).passed_over).toHaveLength(2);
    const agent = await keyClient(scanning.server, scanning.owner, { pentest_id: id });
    await agent.post(`${path}/assets/scope`, { value: '192.0.2.3', scope: 'in_scope' });
    await scanning.owner.patch(`/assets/${(await asset('192.0.2.3')).id}`, {
      scope: 'in_scope',
      notes: 'Sent back',
    });
    expect(await scanned()).toEqual([0, 1, 2, 5, 6, 7]);

    expect((await bulk('in_scope', '192.0.2.4')).warnings.join()).toContain('now let in');
    await mark('other.example.org', 'out_of_scope');
    expect(await scanned()).toEqual(BUT_THREE);
    await mark('*.example.invalid', 'undecided');
    expect(await allows('192.0.2.3')).toBe(true);
  });

  test('still keeps its address out when the records are gone, and in a retest', async () => {
    const removals = [
      async ({ asset }) => scanning.owner.delete(`/assets/${(await asset('192.0.2.3')).id}`),
      async ({ path }) => {
        for (const { id } of (await scanning.owner.get(`${path}/observations`)).items)
          await scanning.owner.delete(`/observations/${id}`);
      },
      ({ path }, { import_id }) => scanning.owner.delete(`${path}/imports/${import_id}`),
      async ({ asset }) =>
        scanning.owner.patch(`/assets/${(await asset('192.0.2.3')).id}`, { value: '192.0.2.99' }),
      async ({ path }) => `/pentests/${(await scanning.owner.post(`${path}/retest`, {})).id}`,
    ];
    for (const remove of removals) {
      const made = await engagement();
      await made.mark(NAME, 'out_of_scope');
      const retest = await remove(made, await made.report('192.0.2.3', NAME));
      const path = typeof retest === 'string' && retest ? retest : made.path;
      expect((await scanning.owner.get(`${path}/scope/targets`)).exclusions).toContain('192.0.2.3');
    }
  });
});

describe('an exclusion', () => {
  test('is not lifted by deleting, demoting or renaming its asset', async () => {
    const { id: pentestId, path, mark, bulk } = await engagement();
    const { id } = await mark('192.0.2.3', 'out_of_scope');
    const parent = await mark('example.com', 'in_scope');
    for (const [method, to, body] of [
      ['DELETE', `/assets/${id}`],
      ['DELETE', `${path}/assets/by-value?value=192.0.2.3`],
      ['POST', `/assets/${id}/demote`, { parent_asset_id: parent.id }],
      ['PATCH', `/assets/${id}`, { value: '192.0.2.4' }],
      ['PATCH', `/assets/${id}`, { kind: 'mobile' }],
    ])
      await expectRefusal(scanning.owner.send(method, to, body), 409, 'would lift that exclusion');

    await bulk('out_of_scope', '192.0.2.128/25');
    const inside = await scanning.owner.post(`${path}/assets`, { kind: 'ip', value: '192.0.2.200' });
    const alias = await scanning.owner.post(`/assets/${inside.id}/aliases`, { value: '192.0.2.5' });
    await expectRefusal(scanning.owner.send('DELETE', `/assets/${inside.id}`), 409, 'its alias "192.0.2.5"');
    const agent = await keyClient(scanning.server, scanning.owner, { pentest_id: pentestId });
    await expectRefusal(agent.send('DELETE', `/assets/${inside.id}/aliases/${alias.id}`), 403, 'only narrow');
  });

  test('is passed over among several values, and lifted by its own', async () => {
    const { bulk, scanned } = await engagement();
    await bulk('out_of_scope', '192.0.2.3', '192.0.2.6/31');
    for (const scope of ['in_scope', 'undecided']) {
      const { passed_over, items } = await bulk(scope, '192.0.2.1', '192.0.2.3', '192.0.2.6-7');
      expect(passed_over.map(({ value }) => value).sort()).toEqual(['192.0.2.3', '192.0.2.6/31']);
      expect(items).toMatchObject([{ value: '192.0.2.1', scope }]);
    }
    await bulk('undecided', '192.0.2.6/31');
    expect(await scanned()).toEqual(BUT_THREE);
  });

  test("in nmap's spelling excludes its addresses, and overrules the ranges inside it", async () => {
    const { path, bulk, check } = await engagement();
    const typed = readFileSync(new URL('fixtures/scope-octet-range.txt', import.meta.url), 'utf8').trim();
    expect(await bulk('out_of_scope', typed)).toMatchObject({
      items: [],
      ranges: [{ cidr: '192.0.2.10-192.0.2.20' }],
    });
    expect(
      await scanning.owner.post(`${path}/ip-ranges`, {
        cidr: '192.0.2.13/255.255.255.252',
        scope: 'in_scope',
      }),
    ).toMatchObject({
      cidr: '192.0.2.12/30',
      effective_scope: 'out_of_scope',
      warnings: [expect.stringContaining('host bits')],
    });
    expect(await check('192.0.2.0/24')).toMatchObject({
      allowed: false,
      reason: expect.stringMatching(/^245 of the 256/),
    });
    expect((await scanning.owner.send('GET', `${path}/report.html`)).bytes.toString()).not.toContain(
      '192.0.2.12/30',
    );
  });
});

test("a client's list is applied whole or not at all, with its labels, and lifts no exclusion", async () => {
  const { path, mark, scanned } = await engagement();
  const apply = (...items) => scanning.owner.send('POST', `${path}/scope/list`, { items });
  const items = [
    { value: '192.0.2.3', scope: 'in_scope' },
    { value: '192.0.2.3', scope: 'out_of_scope', label: 'Printer' },
    { value: '198.51.100.0/24', scope: 'in_scope', label: 'Office' },
  ];
  await expectRefusal(apply(...items, { value: '192.0.2.x', scope: 'in_scope' }), 400, /items\[3\]/);
  expect((await scanning.owner.get(`${path}/assets`)).total).toBe(0);
  expect((await apply(...items)).body).toMatchObject({
    items: [{ value: '192.0.2.3', scope: 'out_of_scope', notes: 'Printer' }],
    ranges: [{ label: 'Office' }],
    passed_over: [{ value: '192.0.2.3' }],
  });
  await apply(items[0]);
  expect(await scanned()).toEqual(BUT_THREE);
  await mark('192.0.2.3', 'in_scope');
  expect(await scanned()).toEqual(ALL);
});

test('the guard answers for any value, with the reason', async () => {
  const { path, bulk, check } = await engagement();
  await bulk('in_scope', '*.example.invalid', '169.254.0.0/16');
  await bulk('out_of_scope', '192.0.2.9');
  await scanning.owner.post(`${path}/assets/scope`, { value: 'Acme App', kind: 'mobile', scope: 'in_scope' });
  await scanning.owner.post(`${path}/assets`, { kind: 'domain', value: NAME });
  await scanning.owner.post(`${path}/observations`, { asset: NAME, kind: 'ip', value: '192.0.2.9' });
  await scanning.owner.patch(path, { excluded_ports: [23] });
  for (const [value, scope, reason] of [
    ['::ffff:192.0.2.1', 'in_scope', '192.0.2.1 is in scope, as 192.0.2.0/24 is'],
    [
      'https://WWW.example.invalid',
      'in_scope',
      'https://www.example.invalid/ is in scope, as *.example.invalid is',
    ],
    ['Acme App', 'in_scope', 'Acme App is in scope'],
    ['192.0.2.16-31', 'in_scope', 'All of 192.0.2.16/28 is in scope'],
    ['192.0.2.1:23', 'out_of_scope', "Port 23 is in the engagement's excluded_ports"],
    ['192.0.2.9', 'out_of_scope', '192.0.2.9 is out of scope'],
    [NAME, 'out_of_scope', `${NAME} leads to 192.0.2.9, which is out of scope`],
    ['example.invalid', 'undecided', 'example.invalid is not in scope: it is undecided'],
  ])
    expect(await check(value)).toMatchObject({ allowed: scope === 'in_scope', scope, reason });
  expect((await check('169.254.1.1')).notes).toEqual([expect.stringContaining('link-local')]);
  await expectRefusal(
    scanning.owner.send('GET', `${path}/scope/check?value=192.0.2.x`),
    400,
    'looks like an address',
  );
});
