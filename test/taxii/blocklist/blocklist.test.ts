import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { adminCli, scratchFile } from '../../cli/taxii/taxii-cli.ts';
import { basic, stix, useExchange } from '../client.ts';
import { foreignRow, TLP2 } from '../tlp/markings.ts';

const { server, admin, create, newCollection } = useExchange();

const ADMIN = { Authorization: basic('admin', 'admin-pass') };
const ANONYMOUS = {};
const HASH = 'ab'.repeat(32);
const LATER = { modified: '2021-01-01T00:00:00.000Z' };
const RED = { object_marking_refs: [TLP2.red] };

const indicator = (pattern: string, properties = {}) =>
  stix('indicator', { pattern, pattern_type: 'stix', valid_from: '2020-01-01T00:00:00Z', ...properties });
const named = (name: string, properties = {}) => indicator(`[domain-name:value = '${name}']`, properties);

async function collectionOf(objects: object[], fields = {}) {
  const { id, path } = await newCollection(fields);
  async function add(...more: object[]) {
    expect((await admin.add(path, more)).body.success_count).toBe(more.length);
  }
  await add(...objects);
  async function get(file: string, headers: Record<string, string> = ADMIN, method = 'GET') {
    const response = await fetch(`${server.url}${path}/blocklist.${file}`, { headers, method });
    const text = await response.text();
    const header = (name: string) => response.headers.get(name) ?? '';
    return { status: response.status, header, text, lines: text.split('\n').slice(0, -1) };
  }
  return { id, path, add, get };
}

async function deviceOf(collectionId: string, username: string, fields = {}) {
  await create('accounts', {
    username,
    password: 'secret',
    permissions: { [collectionId]: 'read' },
    ...fields,
  });
  const { key } = await create(`accounts/${username}/keys`, { name: 'firewall' });
  return { Authorization: basic(username, key) };
}

test('each value that alone satisfies a pattern is listed once, and the unsafe ones are counted', async () => {
  const { get } = await collectionOf([
    indicator("[ipv4-addr:value = '198.51.100.1/32' OR domain-name:value = 'Evil.Example.']"),
    indicator("[ipv4-addr:value IN ('198.51.100.1', '203.0.113.9/24', '10.0.0.1', '0.0.0.0/0')]"),
    indicator("[ipv6-addr:value = '2001:DB8:0::1'] OR [ipv4-addr:value = '10.0.0.1']"),
    indicator("[ipv4-addr:value = '192.0.2.1'] AND [domain-name:value = 'both.example']"),
    indicator("[ipv4-addr:value != '192.0.2.2']"),
    indicator(
      "[url:value IN ('https://a.example/x', 'http://a.example/x', 'http://a.example/*', 'http://co.uk/')]",
    ),
    indicator(`[file:hashes.'SHA-256' = '${HASH.toUpperCase()}' OR file:hashes.MD5 = '${'c'.repeat(32)}']`),
    indicator(
      String.raw`[url:value IN ('/gate.php', '\\\\files.example\\a', 'eve@mail.example', 'mailto:eve@mail.example?subject=a')]`,
    ),
    named('co.uk'),
    named('*.wild.example'),
    { type: 'domain-name', id: stix('domain-name').id, value: 'observed.example' },
  ]);
  for (const [kind, lines, leftOut] of [
    ['ip', ['198.51.100.1', '203.0.113.0/24', '2001:db8::1'], 2],
    ['domain', ['evil.example'], 2],
    ['url', ['a.example/x'], 2],
    ['sha256', [HASH], 0],
  ] as const) {
    const { text, header } = await get(`txt?kind=${kind}`);
    expect(text).toBe(`${lines.join('\n')}\n`);
    expect(header('Content-Type')).toBe('text/plain; charset=utf-8');
    expect(header('X-Blocklist-Count')).toBe(String(lines.length));
    expect(header('X-Blocklist-Left-Out')).toBe(String(leftOut));
    const table = await get(`csv?kind=${kind}`);
    expect([...new Set(parse(table.text, { from: 2 }).map(([value]) => value))]).toEqual(lines);
    expect(table.header('X-Blocklist-Left-Out')).toBe(String(leftOut));
  }
});

test('only what is in force is listed, and filters bring back nothing else', async () => {
  const [changed, revoked] = [named('old.example'), named('revoked.example')];
  const sure = named('sure.example', { confidence: 90, object_marking_refs: [TLP2.green] });
  const { id, path, add, get } = await collectionOf([
    ...[changed, revoked, sure],
    named('expired.example', { valid_until: '2021-01-01T00:00:00Z' }),
    named('future.example', { valid_from: '2999-01-01T00:00:00Z' }),
    named('benign.example', { indicator_types: ['benign'] }),
  ]);
  const firstPost = (await admin.get(`${path}/objects/`)).headers.get('X-TAXII-Date-Added-Last');
  await add({ ...named('new.example', LATER), id: changed.id }, { ...revoked, ...LATER, revoked: true });
  await server.sql(
    foreignRow(id, JSON.parse(JSON.stringify(named('foreign.example')).replaceAll("'", "''"))),
  );

  const all = ['foreign.example', 'sure.example', 'new.example'];
  for (const [filter, lines] of Object.entries({
    '': all,
    'match[version]=all': all,
    'match[version]=first': ['foreign.example', 'sure.example'],
    'match[spec_version]=2.0': [],
    'match[revoked]=true': [],
    'match[confidence-gte]=70': ['sure.example'],
    'match[tlp]=green': ['sure.example'],
    'match[type]=malware': [],
    'match[type]=malware,indicator': all,
    [`match[id]=${changed.id},${revoked.id}`]: ['new.example'],
    'match[observable]=old.example,sure[.]example': ['sure.example'],
    [`added_after=${firstPost}`]: ['new.example'],
  })) {
    const { status, lines: found } = await get(`txt?kind=domain&${filter}`);
    expect({ filter, status, found }).toEqual({ filter, status: 200, found: lines });
  }
});

test('the ETag changes with what the caller would get, and with nothing else', async () => {
  const raised = named('raised.example');
  const { id, add, get } = await collectionOf([raised, named('a.example'), named('b.example')], {
    is_public: true,
    max_tlp: 'red',
  });
  const device = await deviceOf(id, 'limited', { max_tlp: 'green' });
  const first = await get('txt?kind=domain', device);
  const ask = (tag: string) => get('txt?kind=domain', { ...device, 'If-None-Match': `"other", ${tag}` });

  await add(named('secret.example', RED), named('com', RED), indicator("[ipv4-addr:value = '192.0.2.1']"));
  const same = await ask(first.header('ETag'));
  expect([same.status, same.text, same.header('ETag')]).toEqual([304, '', first.header('ETag')]);
  expect(same.header('X-Blocklist-Left-Out')).toBe('0');
  expect((await get('txt?kind=domain')).lines).toContain('secret.example');
  expect((await get('csv?kind=domain&match[tlp]=red&match[version]=all', device)).lines).toHaveLength(1);

  await add({ ...raised, ...LATER, ...RED });
  const second = await ask(first.header('ETag'));
  expect(second.lines).toEqual(['a.example', 'b.example']);

  await server.sql(`
    update opentaxii_stixobject set valid_until = '2021-01-01'
    where collection_id = '${id}' and blockable = '{domain a.example}'`);
  expect((await ask(second.header('ETag'))).lines).toEqual(['b.example']);
});

test('the CSV names a source only to those who may see it, and stays text', async () => {
  const [open, secret] = [
    stix('identity', { name: '=Acme, "CERT"' }),
    stix('identity', { name: 'Agency', ...RED }),
  ];
  const until = '2999-01-01T00:00:00Z';
  const indicators = [
    named('a.example', { created_by_ref: open.id, confidence: 0, valid_until: until }),
    named('a.example', { created_by_ref: secret.id }),
    named('b.example'),
  ];
  const { id, get } = await collectionOf([open, secret, ...indicators]);
  const { text, header } = await get('csv?kind=domain');
  expect(header('Content-Type')).toBe('text/csv; charset=utf-8');
  expect(parse(text)).toEqual([
    ['value', 'source', 'confidence', 'valid_until', 'indicator_id'],
    ['a.example', `'=Acme, "CERT"`, '0', until, indicators[0].id],
    ['a.example', 'Agency', '', '', indicators[1].id],
    ['b.example', '', '', '', indicators[2].id],
  ]);
  const limited = await get('csv?kind=domain', await deviceOf(id, 'member', { max_tlp: 'amber' }));
  expect(limited.text).toBe(text.replace('Agency', secret.id));
});

test('a device needs the right to read, may send any Accept, and is counted as a poller', async () => {
  const { id, get } = await collectionOf([named('a.example'), named('b.example')]);
  const device = { ...(await deviceOf(id, 'device')), Accept: 'text/html' };
  const refused = await get('txt?kind=domain', ANONYMOUS);
  expect([refused.status, refused.header('WWW-Authenticate')]).toEqual([
    401,
    expect.stringContaining('Basic'),
  ]);
  const stranger = await deviceOf((await newCollection()).id, 'stranger');
  expect((await get('txt?kind=domain', stranger)).status).toBe(403);

  const list = await get('txt?kind=domain', device);
  expect(list.lines).toEqual(['a.example', 'b.example']);
  const head = await get('txt?kind=domain', device, 'HEAD');
  expect([head.status, head.text, head.header('ETag')]).toEqual([200, '', list.header('ETag')]);
  await get('txt?kind=domain', { ...device, 'If-None-Match': list.header('ETag') });
  expect((await admin.get(`/management/audit/polls?collection=${id}`)).body.polls).toMatchObject([
    { username: 'device', key_name: 'firewall', protocol: 'taxii2', total_requests: 3, total_taken: 2 },
  ]);
});

test('a bad request is refused with its cause', async () => {
  const { get } = await collectionOf([named('a.example')], { is_public: true });
  for (const [file, cause] of Object.entries({
    txt: 'kind is required, and must be ip, domain, url or sha256',
    'csv?kind=md5': 'kind must be ip, domain, url or sha256, not "md5"',
    'txt?kind=ip&kind=url': 'kind may be given only once',
    'txt?kind=ip&match[confidense]=1': 'There is no filter "match[confidense]"',
  })) {
    const { status, text } = await get(file, ANONYMOUS);
    expect([status, JSON.parse(text).description]).toEqual([400, cause]);
  }
  expect((await get('txt?kind=ip', ADMIN, 'POST')).status).toBe(405);
  expect(await get('txt?kind=ip', ANONYMOUS)).toMatchObject({ status: 200, text: '' });
});

describe('a long list', () => {
  /** More than a batch of rows that arrived at one instant, and more bytes than are kept. */
  const COUNT = 1500;
  const EACH = 50;
  const urlOf = (row: number, at: number) => `h${row}.example/${String(at).padStart(230, 'x')}`;
  let list: Awaited<ReturnType<typeof collectionOf>>;

  test('is streamed whole, with and without gzip', async () => {
    list = await collectionOf([named('a.example')]);
    await server.sql(`
      insert into opentaxii_stixobject
        (pk, id, collection_id, type, spec_version, date_added, version, serialized_data, value_keys, blockable)
      select md5(n::text)::uuid, 'indicator--' || lpad(n::text, 32, '0')::uuid, '${list.id}', 'indicator', '2.1',
        '2024-01-01', '2020-01-01', '{}', '{}',
        array(select 'url http://h' || n || '.example/' || lpad(at::text, 230, 'x') from generate_series(0, ${EACH - 1}) at)
      from generate_series(0, ${COUNT - 1}) n`);
    const lines = Array.from({ length: COUNT * EACH }, (_, at) => urlOf(Math.floor(at / EACH), at % EACH));
    for (const encoding of ['gzip', 'identity']) {
      const { text, header } = await list.get('txt?kind=url', { ...ADMIN, 'Accept-Encoding': encoding });
      expect(text === `${lines.join('\n')}\n`).toBe(true);
      expect(header('Content-Encoding') || 'identity').toBe(encoding);
      expect([header('X-Blocklist-Count'), header('Content-Length')]).toEqual([String(lines.length), '']);
    }
    const { polls } = (await admin.get(`/management/audit/polls?collection=${list.id}`)).body;
    expect(polls).toMatchObject([{ total_requests: 2, last_taken: lines.length }]);
  });

  test('breaks off if the database fails on the way', async () => {
    const headers = { ...ADMIN, 'Accept-Encoding': 'identity' };
    const response = await fetch(`${server.url}${list.path}/blocklist.txt?kind=url`, { headers });
    await server.sql('alter table opentaxii_stixobject rename blockable to renamed');
    const reading = await response.text().then(
      () => 'ended',
      () => 'broken',
    );
    await server.sql('alter table opentaxii_stixobject rename renamed to blockable');
    expect([response.status, reading]).toEqual([200, 'broken']);
  });
});

test('an indicator that is larger than a batch is listed in its place', async () => {
  const names = Array.from({ length: 3000 }, (_, at) => `n${at}.example`);
  const large = indicator(`[domain-name:value IN ('${names.join("', '")}')]`, {
    description: 'é'.repeat(1_200_000),
  });
  const { get } = await collectionOf([named('a.example'), named('b.example'), large, named('z.example')]);
  const all = ['a.example', 'b.example', ...names, 'z.example'];
  expect((await get('txt?kind=domain')).lines).toEqual(all);
  expect(parse((await get('csv?kind=domain')).text, { from: 2 }).map(([value]) => value)).toEqual(all);
});

test('taxii-cli writes a list, and says what was left out', async () => {
  const sure = named('sure.example', { confidence: 90 });
  const { id } = await collectionOf([named('a.example'), named('com'), sure]);
  const cli = adminCli(server);
  const command = ['blocklist', '-c', id, '--kind', 'domain'];
  expect(await cli.run(command)).toMatchObject({
    code: 0,
    stdout: 'a.example\nsure.example\n',
    stderr: 'Left out 1 value that a device cannot block safely\n',
  });
  const file = scratchFile('names.csv', 'old');
  const written = await cli.json(...command, '--match', 'confidence-gte=70', '-o', file);
  expect(written).toEqual({ listed: 1, left_out: 0, file });
  expect(parse(readFileSync(file), { from: 2 })).toEqual([['sure.example', '', '90', '', sure.id]]);
  expect((await cli.run(['blocklist', '-c', id, '--kind', 'md5'])).stderr).toContain(
    '--kind takes ip, domain',
  );
});
