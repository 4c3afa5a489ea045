import { expect, test } from 'vitest';
import { basic, cheapHash, clientOf } from '../client.ts';
import { useSync } from './client.ts';

const { server, admin, attempt, sync, state, newCollection } = useSync();
const fileOf = (account: string) =>
  `prune_accounts: no\ncollections: [{name: feed}]\naccounts: [{${account}}]`;
const statusOf = async (username: string, password: string) =>
  (await clientOf(server, basic(username, password)).get('/taxii2/')).status;
const named = async (name: string) => (await state()).accounts.find(({ username }) => username === name);

test('a rotated password comes back only when told to, and a new one in the file is taken', async () => {
  await server.sql(
    `insert into accounts (username, password_hash, _permissions) values ('ana', '${cheapHash('first')}', '{}')`,
  );
  await admin.send('PATCH', '/management/accounts/ana', { password: 'rotated' });
  const file = fileOf('username: ana, password: first');
  expect(await sync(file)).toMatchObject({
    accounts: { updated: 0 },
    warnings: [expect.stringMatching(/"ana".*--overwrite: password$/)],
  });
  expect(await statusOf('ana', 'rotated')).toBe(200);
  expect((await sync(file, '?overwrite=true')).changes).toEqual(['account "ana" updated: password']);
  expect(await statusOf('ana', 'first')).toBe(200);
  await sync(fileOf('username: ana, password: edited'));
  expect(await statusOf('ana', 'edited')).toBe(200);
});

test('rights that were set by command stay until the file says something new of them', async () => {
  const { id } = await newCollection();
  const file = fileOf('username: ana, permissions: {feed: modify}');
  await sync(file);
  await admin.send('PATCH', '/management/accounts/ana/permissions', {
    permissions: { feed: [], [id]: ['read', 'curate'] },
  });
  expect(await sync(file)).toMatchObject({
    changes: [],
    warnings: [expect.stringContaining(`"Feed" ${id} (read+curate, not none)`)],
  });

  const edited = fileOf('username: ana, permissions: {feed: read}');
  expect((await sync(edited)).changes).toEqual([
    'account "ana" updated: permissions on "feed" (none to read)',
  ]);
  expect((await named('ana')).permissions).toEqual({ feed: 'read', [id]: ['read', 'curate'] });
  expect((await sync(edited, '?overwrite=true')).changes).toEqual([
    `account "ana" updated: permissions on "Feed" ${id} (read+curate to none)`,
  ]);
  await sync(fileOf(`username: ana, permissions: {${id}: [curate]}`));
  expect((await named('ana')).permissions).toEqual({ [id]: ['curate'] });
});

test('stated keys are named as they change, and omitted ones stay', async () => {
  expect(
    (await sync(fileOf('username: ana, is_admin: yes, max_tlp: WHITE, suspended: yes'))).changes,
  ).toEqual([
    'account "ana" updated: is_admin (false to true), max_tlp (all to clear), suspended (false to true)',
  ]);
  expect((await sync(fileOf('username: ana'))).changes).toEqual([]);
  await sync(fileOf('username: ana, max_tlp: all'));
  expect(await named('ana')).toMatchObject({ is_admin: true, max_tlp: null, suspended: true });
});

test.each([
  [fileOf('username: admin, is_admin: no'), 'No administrator would remain without "admin"'],
  [fileOf('username: admin, suspended: yes'), 'No administrator would remain'],
  ['prune_accounts: yes\naccounts: [{username: ana}]', 'No administrator would remain'],
  [fileOf('username: ana, permissions: {feed: [read, curate]}'), 'TAXII 2 collections only'],
  [fileOf('username: ana, max_tlp: '), 'accounts[0].max_tlp'],
])('a file is refused, in a dry run too: %#', async (file, cause) => {
  for (const query of ['', '?dry_run=true']) expect((await attempt(file, query)).body.error).toContain(cause);
});

test('an unchanged file undoes no suspension, demotion or lower TLP level', async () => {
  const file = fileOf('username: sam, password: secret, is_admin: yes, max_tlp: amber, suspended: no');
  await sync(file);
  const byCommand = { is_admin: false, max_tlp: 'clear', suspended: true };
  await admin.send('PATCH', '/management/accounts/sam', byCommand);
  expect((await sync(file)).warnings).toEqual([expect.stringContaining('max_tlp (clear, not amber)')]);
  expect(await named('sam')).toMatchObject(byCommand);
  await sync(file.replace('amber', 'green'));
  expect(await named('sam')).toMatchObject({ ...byCommand, max_tlp: 'green' });
});

test("OpenTAXII's file, which cannot name TAXII 2 collections, leaves the rights on them", async () => {
  const { id } = await newCollection();
  await server.sql(
    `insert into accounts (username, password_hash, _permissions)
     values ('inherited', '${cheapHash('first')}', '{"old": "read", "${id}": ["read", "write"]}')`,
  );
  const file = `services: [{id: poll, type: poll, address: /poll}]\n${fileOf('username: inherited, permissions: {feed: read}')}`;
  for (const _run of [1, 2]) {
    expect((await sync(file)).warnings).toContainEqual(
      expect.stringContaining(`${id} (read+write, not none)`),
    );
    expect((await named('inherited')).permissions).toEqual({ feed: 'read', [id]: ['read', 'write'] });
  }
  await sync(file, '?overwrite=true');
  expect((await named('inherited')).permissions).toEqual({ feed: 'read' });
});
