import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { useSync } from './client.ts';

const { attempt, sync, state } = useSync();
const SOUND = 'collections: [{name: fresh}]\n';
const poll = (keys: string, id = 'p') => `\n  - {id: ${id}, type: poll, ${keys}}`;
const account = (lines: string) => `accounts:\n  - username: bob\n    ${lines}`;
const aliases = Array.from({ length: 30 }, (_, n) => `x-${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n');
let before: unknown;

beforeAll(async () => {
  await sync(`services:${poll('address: /taken', 'old')}\ncollections: [{name: kept}]`);
  before = await state();
});

test.each([
  ['servces: []', 'line 2: servces is an unknown key'],
  ['prune_services: maybe', 'line 2: prune_services must be true or false'],
  ['services: {}', 'line 2: services must be'],
  ['collections: []', 'line 2: the key "collections" appears twice'],
  [`services:${poll('properties: {pth: /a}')}`, 'line 3: services[0].properties.pth is an unknown key'],
  [`services:${poll('address: /a, max_result_count: many')}`, 'line 3: services[0].max_result_count must'],
  [`services:${poll('address: /a, accept_all_content: yes')}`, 'is for inbox services, not poll'],
  [`services:${poll('description: x')}`, 'line 3: services[0] needs properties.path or address'],
  [`services:${poll('path: /a')}${poll('path: /a/', 'q')}`, 'line 4: services[1].path "/a/" is already used'],
  [`services:${poll('path: /a')}${poll('path: /b')}`, 'line 4: services[1].id "p" is already used'],
  [`services:${poll('path: /taken')}`, 'already used by the service "old"'],
  [
    `services:${poll('path: /taxii2/poll')}`,
    'line 3: services[0].path "/taxii2/poll" is taken by the server',
  ],
  [`services:${poll('path: management')}`, '"/management" is taken by the server'],
  [`services:${poll('path: /a/../management')}`, 'dot segment'],
  ['services: [{id: i, type: inbox, path: /i, destination_collections: [x]}]', 'unknown collection "x"'],
  [account('is_admin: no'), 'line 3: accounts[0].password is required'],
  [account('password: hunter2\n    permissions: {x: read}'), 'line 5: accounts[0].permissions.x gives "bob"'],
  [account(`password: hunter2\n    permissions: {${randomUUID()}: [read]}`), '(TAXII 2.x)'],
  [account('password: hunter2\n    permissions: {kept: all}'), 'must be read, modify'],
  [`collections_not_in_config: delete\n${account('permissions: {kept: read}')}`, '"kept" (TAXII 1.x)'],
  [account('password: [hunter2]'), 'line 4: accounts[0].password must be text'],
  [account('password: *hunter2'), 'line 4: * names no earlier anchor'],
  [account('password: !hunter2'), 'line 4: ! starts an unsupported tag'],
  [account('password: @hunter2'), 'line 4'],
  [account('password: "\\qhunter2"'), 'line 4: a backslash'],
  [account('password: "\\0hunter2"'), 'line 4: accounts[0].password'],
  [account('password:hunter2'), 'line 4'],
  [account('pasword: hunter2'), 'line 4: accounts[0].pasword is an unknown key'],
  [account('  password hunter2'), 'line 3: accounts[0].password is required'],
  ['accounts: [{username: bob, password:hunter2}]', 'line 2: accounts[0] has an unknown key'],
  ['accounts: [{username: bob, password: a,hunter2}]', 'line 2: accounts[0] has an unknown key'],
  ['accounts: [{username: bob, password: a,hunter2,hunter2}]', 'appears twice'],
  ['accounts:\n\t- username: bob', 'line 3: a tab'],
  ['---\nservices: []', 'line 2: a second document'],
  [`x-deep: ${'['.repeat(10_000)}`, 'deeper than 64'],
  [`x-0: &a0 text\n${aliases}`, 'aliases expand'],
])('fault %# changes nothing and gives its place and cause', async (yaml, message) => {
  const { status, body } = await attempt(SOUND + yaml);
  expect(body.error).toContain(message);
  expect(body.error).not.toContain('hunter2');
  expect(status).toBe(400);
  expect(await state()).toEqual(before);
});

test('several faults are reported together', async () => {
  const { body } = await attempt('collections:\n  - {name: a, service_ids: [nope]}\n  - {name: a}');
  expect(body.error).toContain('line 2: collections[0].service_ids[0] names the unknown service "nope"');
  expect(body.error).toContain('line 3: collections[1].name "a" is already used');
});

test('an empty or oversized file is refused, even with force_delete', async () => {
  expect((await attempt('# nothing\n', '?force_delete=true')).body.error).toContain('is empty');
  expect((await attempt(SOUND + '#'.repeat(1024 * 1024), '?force_delete=true')).status).toBe(413);
  expect(await state()).toEqual(before);
});
