import { randomUUID } from 'node:crypto';
import { dirname } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { adminCli, scratchFile } from '../cli/taxii/taxii-cli.ts';
import { stated } from '../support/limits-page.ts';
import { basic, clientOf, stix, useExchange } from './client.ts';

const { server, admin, anonymous, create, newCollection, newAccount } = useExchange();
const cli = adminCli(server);

const RED = { object_marking_refs: ['marking-definition--5e57c739-391a-4eb3-b6be-7d15ca92d5ed'] };
const LATER = { modified: '2021-01-01T00:00:00.000Z' };

const indicator = (pattern: string, properties = {}) =>
  stix('indicator', { pattern, pattern_type: 'stix', valid_from: '2019-01-01T00:00:00Z', ...properties });
const naming = (name: string, properties = {}) => indicator(`[domain-name:value = '${name}']`, properties);
const ask = (caller, values) => caller.send('POST', '/management/lookup', { values });
const resultOf = async (caller, value) => (await ask(caller, [value])).body.results[0];

async function collectionOf(objects, fields = {}, root = 'default') {
  const collection = await newCollection(fields, root);
  expect((await admin.add(collection.path, objects)).body.failure_count).toBe(0);
  return collection;
}

const block = indicator("[ipv4-addr:value = '198.51.100.0/24']", { name: 'Scanners' });
let feed: { id: string };
beforeAll(async () => {
  feed = await collectionOf([block, naming('Evil.Example')]);
});

test('answers for each value in order, in any spelling', async () => {
  const values = ['198.51.100[.]7', 'no value', 'evil[.]example.', 'good.example', 'EVIL.example', '\0'];
  const { status, body } = await ask(admin, values);
  expect(status).toBe(200);
  expect(body.results.map(({ value }) => value)).toEqual(values);
  expect(body.results.map(({ count }) => count)).toEqual([1, 0, 1, 0, 1, 0]);
  expect(body.results[1].read_as).toBeNull();
  expect(body.results[0]).toEqual({
    value: values[0],
    read_as: { kind: 'ip', text: '198.51.100.7' },
    count: 1,
    hits: [
      {
        api_root: 'default',
        collection_id: feed.id,
        collection_title: 'Feed',
        id: block.id,
        type: 'indicator',
        name: 'Scanners',
        stated: '198.51.100.0/24',
        alone: true,
        state: 'in_force',
      },
    ],
  });
  expect((await resultOf(admin, 'no value')).count).toBe(0);
});

test('gives the state of each latest version, with what is in force first', async () => {
  const name = 'states.example';
  const [revoked, moved] = [naming(name), naming(name)];
  await collectionOf([
    { type: 'domain-name', id: `domain-name--${randomUUID()}`, value: name },
    revoked,
    { ...revoked, ...LATER, revoked: true },
    moved,
    { ...moved, ...LATER, pattern: "[domain-name:value = 'elsewhere.example']" },
    naming(name, { valid_until: '2020-01-01T00:00:00Z' }),
    naming(name, { indicator_types: ['benign'] }),
    naming(name, { valid_from: '2999-01-01T00:00:00Z' }),
    indicator(`[domain-name:value = '${name}'] AND [url:value = 'http://a.example/']`),
    indicator(`[domain-name:value = '${name}' OR domain-name:value = 'STATES.example']`),
  ]);
  const { hits } = await resultOf(admin, name);
  expect(hits.map(({ state, alone }) => `${state} ${alone}`)).toEqual([
    'in_force true',
    'in_force false',
    'not_yet_valid true',
    'benign true',
    'expired true',
    'revoked true',
    'observed false',
  ]);
});

test('counts every hit, lists the first, and refuses to find too many', async () => {
  const wide = (properties) => indicator("[ipv4-addr:value = '10.0.0.0/8']", properties);
  await collectionOf([...Array.from({ length: 520 }, () => wide({ revoked: true })), wide({ name: 'Live' })]);
  const { count, hits } = await resultOf(admin, '10.1.2.3');
  expect([count, hits.length, hits[0].name]).toEqual([521, stated('Hits listed for a value').limit, 'Live']);
  const addresses = Array.from({ length: 100 }, (_, at) => `10.0.0.${at}`);
  const { limit, outcome } = stated('Objects that a look-up finds, counted once for each value');
  expect(await ask(admin, addresses)).toMatchObject({
    status: outcome,
    body: { error: expect.stringContaining(`more than ${limit} objects`) },
  });
});

test('finds only what the caller may read', async () => {
  const name = 'rights.example';
  expect((await ask(anonymous, [name])).status).toBe(401);
  const raised = naming(name);
  const shared = await collectionOf([
    naming(name),
    naming(name, RED),
    raised,
    { ...raised, ...LATER, ...RED },
  ]);
  await collectionOf([naming(name)], { title: 'Hidden', is_public: true, hidden: true });
  await collectionOf([naming(name)], { title: 'Unlisted', is_public: true });
  await create('api-roots', { title: 'Open', is_public: true });
  const open = await collectionOf([naming(name), naming(name, RED)], { title: 'Public' }, 'open');
  await admin.send('PATCH', `/management/collections/${open.id}`, { is_public: true });

  async function foundBy(caller) {
    const { count, hits } = await resultOf(caller, name);
    expect(count).toBe(hits.length);
    return hits.map((hit) => hit.collection_title).sort();
  }
  expect(await foundBy(anonymous)).toEqual(['Public']);
  expect((await ask(anonymous, [name])).body.collections_searched).toBe(1);
  expect(await foundBy(await newAccount({ [shared.id]: ['write'] }))).toEqual(['Public', 'Unlisted']);
  const reads = { [shared.id]: ['read'] };
  expect(await foundBy(await newAccount(reads, { max_tlp: 'amber' }))).toEqual([
    'Feed',
    'Public',
    'Unlisted',
  ]);
  expect(await foundBy(await newAccount(reads))).toEqual(['Feed', 'Feed', 'Feed', 'Public', 'Unlisted']);
  expect(await foundBy(admin)).toHaveLength(7);
  expect((await ask(clientOf(server, basic('admin', 'wrong')), [name])).status).toBe(401);
});

test('leaves no trace in the audit trail', async () => {
  const before = await admin.get('/management/audit');
  await ask(admin, ['evil.example']);
  expect((await admin.get('/management/audit')).body).toEqual(before.body);
});

test.each([
  [undefined, 'values is required'],
  [[], 'values must not be empty'],
  [[7], 'values[0] must be text'],
  [Array(stated('Values in a look-up').limit + 1).fill('a.example'), 'values must have at most 1000 items'],
  [['a'.repeat(stated('A value to look up').limit + 1)], 'values[0] must have at most 8192 characters'],
])('refuses a bad request (%#)', async (values, error) => {
  expect(await ask(admin, values)).toMatchObject({ status: 400, body: { error } });
});

test('taxii-cli takes arguments, and fails on one that is no value', async () => {
  const { code, stdout, stderr } = await cli.run(['lookup', '198.51.100[.]7,good.example', '1.2.3.444']);
  expect(stdout.split('\n').map((line) => line.trimEnd())).toEqual([
    `198.51.100[.]7\tin_force\t198.51.100.0/24\tyes\tFeed\t${block.id}\tScanners`,
    'good.example\tnot_found',
    '1.2.3.444\tnot_a_value',
    '',
  ]);
  expect([code, stderr]).toEqual([3, expect.stringContaining('"1.2.3.444" is no address')]);
});

test("taxii-cli reads a long list from a file or standard input, and never looks up a file's name", async () => {
  const rows = Array.from({ length: 1200 }, (_, at) => `h${at}.example;seen`);
  const text = ['\ufeffHost;Note', ...rows, 'evil.example;seen'].join('\r\n');
  const file = scratchFile('list.csv', Buffer.from(text, 'utf16le'));
  const [named, piped, mistaken] = await Promise.all([
    cli.run(['lookup', '--file', file, '--json']),
    cli.run(['lookup', '--found'], { stdin: file }),
    cli.run(['lookup', 'list.csv'], { cwd: dirname(file) }),
  ]);
  expect(JSON.parse(named.stdout).results.map(({ count }) => count)).toEqual([...rows.map(() => 0), 1]);
  expect(piped.stdout).toMatch(/^evil\.example\tin_force\tEvil\.Example\t.*\n$/);
  expect(piped.stderr).toMatch(/line 1 of standard input: "Host;Note"\nFound 1 of 1201 values/);
  expect([mistaken.code, mistaken.stderr]).toEqual([2, expect.stringContaining('Read it with --file')]);
});
