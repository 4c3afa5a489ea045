import { expect, test } from 'vitest';
import { basic, clientOf } from '../client.ts';
import { useSync } from './client.ts';

const { server, sync, state, newCollection } = useSync();
const STIX = 'urn:stix.mitre.org:xml:1.2';
const NESTED = `services:
  - id: in
    type: INBOX
    properties:
      path: /services/in
      destination_collections: [feed]
  - {id: out, type: POLL, properties: {path: /services/out, max_result_count: 50}}
collections:
  - name: feed
    description: |
      Première ligne
      Second line
    service_ids: [in, out]
    supported_content: [{binding: "${STIX}", subtypes: [ttp]}]
accounts:
  - username: ana
    password: 007
    permissions: {feed: [write, read]}
`;
const FLAT = `---
x-open: &open {authentication_required: no}
services:
  - {<<: *open, id: find, type: discovery, address: /services/find}
  - {id: drop, type: inbox, address: /services/drop, supported_content: ["${STIX}"]}
collections:
  - {name: 2024, type: DATA_SET, available: Yes, service_ids: [drop], supported_content: ["${STIX}"]}
accounts:
  - {username: no, password: 1e3, is_admin: yes}
`;
const signIn = async (username: string, password: string) =>
  (await clientOf(server, basic(username, password)).get('/management/services')).status;

test('a dry run lists what the real run then does', async () => {
  const before = await state();
  const preview = await sync(NESTED, '?dry_run=true');
  expect(await state()).toEqual(before);
  expect(await sync(NESTED)).toEqual({ ...preview, dry_run: false });
  expect(preview.changes).toEqual(
    ['service "in"', 'service "out"', 'collection "feed"', 'account "ana"'].map((name) => `${name} created`),
  );
  expect(await state()).toMatchObject({
    services: [{ id: 'in', type: 'inbox', address: '/services/in', authentication_required: true }, {}],
    collections: [
      { type: 'DATA_FEED', available: true, accept_all_content: true, service_ids: ['in', 'out'] },
    ],
    accounts: [{}, { username: 'ana', is_admin: false, permissions: { feed: 'modify' } }],
  });
  expect(await signIn('ana', '007')).toBe(403);
});

test.each([
  ['as it was', NESTED],
  ['with a BOM and CRLF', `\ufeff${NESTED.replaceAll('\n', '\r\n')}`],
  ['in UTF-16LE', Buffer.from(`\ufeff${NESTED}`, 'utf16le')],
  ['in UTF-16BE', Buffer.from(`\ufeff${NESTED}`, 'utf16le').swap16()],
])('the same file %s changes nothing', async (_how, file) => {
  expect((await sync(file)).changes).toEqual([]);
});

test("OpenTAXII's shape has its own defaults, and warnings say what it would have removed", async () => {
  const { warnings } = await sync(FLAT);
  expect(warnings).toEqual([
    expect.stringMatching(/need credentials.*: "drop"$/),
    expect.stringMatching(/prune_services.*: "in", "out"$/),
    expect.stringMatching(/collections_not_in_config.*: "feed"$/),
    expect.stringMatching(/prune_accounts.*: "admin", "ana"$/),
  ]);
  const { services, collections } = await state();
  expect(services[2]).toMatchObject({ id: 'find', authentication_required: false });
  expect(collections[1]).toMatchObject({ name: '2024', type: 'DATA_SET', accept_all_content: false });
  expect(await signIn('no', '1e3')).toBe(200);
  expect((await sync(FLAT)).changes).toEqual([]);
});

test('rows hold only what OpenTAXII can read', async () => {
  const [rows] = await server.sql<Record<string, string[]>>(`
    select array(select _properties from services order by id) as services,
      array(select bindings from data_collections where volume = 0 order by id) as bindings,
      array(select password_hash::text from accounts where username = 'ana') as hashes`);
  const usual = {
    authentication_required: true,
    protocol_bindings: ['urn:taxii.mitre.org:protocol:http:1.0'],
  };
  expect(rows.services.map((text) => JSON.parse(text))).toEqual([
    { ...usual, address: '/services/drop', accept_all_content: false, supported_content: [STIX] },
    {
      ...usual,
      address: '/services/find',
      authentication_required: false,
      advertised_services: ['drop', 'find', 'in', 'out'],
    },
    { ...usual, address: '/services/in', accept_all_content: true, destination_collection_required: true },
    { ...usual, address: '/services/out', max_result_count: 50 },
  ]);
  expect(rows.bindings).toEqual([`[["${STIX}",["ttp"]]]`, `[["${STIX}",[]]]`]);
  expect(rows.hashes[0]).toMatch(/^scrypt:32768:8:1\$\w+\$[0-9a-f]{128}$/);
});

test('an account keeps the password and permissions that the file leaves out', async () => {
  const { id } = await newCollection();
  const ana = async (keys: string) => (await sync(`accounts: [{username: ana, ${keys}}]`)).changes;
  expect(await ana('password: other')).toEqual(['account "ana" updated: password']);
  expect((await state()).accounts[1].permissions).toEqual({ feed: 'modify' });
  expect(await ana(`permissions: {feed: read, ${id}: modify}`)).toEqual([
    `account "ana" updated: permissions on "feed" (read+write to read), permissions on "Feed" ${id} (none to read+write)`,
  ]);
  expect((await state()).accounts[1].permissions).toEqual({ feed: 'read', [id]: ['read', 'write'] });
  expect(await signIn('ana', 'other')).toBe(403);
});

test('each prune option removes only its own kind', async () => {
  const changes = async (yaml: string) => (await sync(yaml)).changes;
  const disabling = 'collections_not_in_config: disable\ncollections: []';
  expect(await changes(disabling)).toEqual(['collection "feed" disabled', 'collection "2024" disabled']);
  expect(await changes(disabling)).toEqual([]);
  expect(await changes('prune_services: yes\nservices: []')).toHaveLength(4);
  expect(await changes('collections_not_in_config: delete\ncollections: []')).toHaveLength(2);
  expect((await state()).accounts[1].permissions).not.toHaveProperty('feed');
  expect(await changes('prune_accounts: yes\naccounts: [{username: admin, is_admin: yes}]')).toHaveLength(2);
  expect(await state()).toMatchObject({ services: [], collections: [], accounts: [{ username: 'admin' }] });
});
