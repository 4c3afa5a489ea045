import { expect, test } from 'vitest';
import { basic, clientOf, tools, useExchange } from '../../taxii/client.ts';
import { adminCli, scratchFile, taxiiCli } from './taxii-cli.ts';

const { server, admin, newCollection } = useExchange();
const cli = adminCli(server);

test('a root and a collection are made, listed and deleted', async () => {
  const root = await cli.json('api-root', 'add', '--title', '007', '--description', '1e3');
  expect(root).toMatchObject({ title: '007', description: '1e3', default: true });
  const within = ['--api-root-id', root.id];
  const { id } = await cli.json('collection', 'add', ...within, '--title', 'T', '--alias', '01', '--public');
  expect(await cli.ok('api-root', 'list')).toContain(`${root.id}\t007\tyes\tno\t/taxii2/default/\n`);
  expect(await cli.run(['collection', 'list', ...within])).toEqual({
    code: 0,
    stdout: `${id}\tT\t01\tyes\tno\tclear\t007\n`,
    stderr: expect.stringContaining('"T" is public under the private API root "007"'),
  });

  const edits = ['--alias=', '--private', '--hidden', '--max-tlp', 'all'];
  expect(await cli.json('collection', 'edit', '--id', '01', ...edits)).toMatchObject({
    title: 'T',
    alias: null,
    is_public: false,
    hidden: true,
    max_tlp: null,
  });
  expect((await cli.run(['collection', 'edit', '--id', id, '--public', '--private'])).code).toBe(2);
  expect(await cli.json('api-root', 'edit', '--id', '007', '--title', 'Bond', '--list-by-id')).toMatchObject({
    description: '1e3',
    listed_by_id: true,
    former_slugs: ['007'],
  });
  expect((await cli.json('api-root', 'edit', '--id', 'bond', '--release-slug', '007')).former_slugs).toEqual(
    [],
  );

  expect((await cli.run(['api-root', 'delete', '--id', root.id])).code).toBe(1);
  expect(await cli.ok('collection', 'delete', '--id', id)).toBe(`Deleted collection T with ID ${id}\n`);
  await cli.ok('api-root', 'delete', '--id', root.id);
  expect((await admin.get(`/taxii2/${root.id}/`)).status).toBe(404);
});

test('an account is made, given rights and a new password, and deleted', async () => {
  const { id, path } = await newCollection({ alias: 'granted' });
  const name = ['--username', 'zoë/1'];
  const reads = async (password: string) =>
    (await clientOf(server, basic('zoë/1', password)).get(`${path}/objects/`)).status;

  await cli.ok('account', 'add', ...name, '--password', '007');
  expect(await reads('007')).toBe(403);
  await cli.ok('account', 'grant', ...name, '-c', 'granted', '--rights', 'read');
  expect(await cli.ok('account', 'list')).toContain(`\tzoë/1\tno\t${id}=read (Feed)\tall\tno\n`);
  await cli.run(['account', 'passwd', ...name], { stdin: scratchFile('password', '\ufeffpiped ü\r\n') });
  expect([await reads('007'), await reads('piped ü')]).toEqual([401, 200]);

  const denied = await cli.run([
    '--username',
    'zoë/1',
    '--password',
    'piped ü',
    'account',
    'delete',
    ...name,
  ]);
  expect(denied).toMatchObject({ code: 4, stderr: 'taxii-cli: Only an administrator may do this\n' });
  await cli.ok('account', 'grant', ...name, '-c', 'granted', '--rights', 'none');
  expect(await reads('piped ü')).toBe(403);
  await cli.ok('account', 'delete', ...name);
  expect(await reads('piped ü')).toBe(401);
});

test('a member is limited, granted many collections, given a key, and suspended', async () => {
  const [a, b] = [await newCollection({ alias: 'many' }), await newCollection()];
  const name = ['--username', 'member'];
  await cli.ok('account', 'add', ...name, '--password', 'first', '--max-tlp', 'green');
  expect(
    await cli.json('account', 'grant', ...name, '-c', 'many', '-c', b.id, '--rights', 'read,curate'),
  ).toMatchObject({
    max_tlp: 'green',
    permissions: { [a.id]: ['read', 'curate'], [b.id]: ['read', 'curate'] },
  });
  expect((await cli.json('account', 'edit', ...name, '--max-tlp', 'all')).max_tlp).toBeNull();

  const { id, key } = await cli.json('account', 'key', 'add', ...name, '--name', 'siem');
  const own = ['--url', server.url, '--token', key, 'account', 'change-password'];
  expect((await taxiiCli([...own, '--current-password', 'first', '--new-password', 'second'])).code).toBe(0);
  expect(await cli.ok('account', 'key', 'list', ...name)).toMatch(/\tsiem\t\S+\tnever\t\d/);
  await cli.ok('account', 'key', 'revoke', ...name, '--id', String(id));
  expect((await clientOf(server, `Bearer ${key}`).get('/taxii2/')).status).toBe(401);
  expect((await cli.json('account', 'suspend', ...name)).suspended).toBe(true);
});

test('a token signs in', async () => {
  const { body } = await admin.send('POST', '/management/auth', {
    username: 'admin',
    password: 'admin-pass',
  });
  const { stdout } = await taxiiCli(['account', 'list', '--url', `${server.url}/`, '--token', body.token]);
  expect(stdout).toContain('\tadmin\tyes');
});

test('object prune counts first, and keeps what is newer', async () => {
  const { id, path } = await newCollection();
  await admin.add(path, tools(3));
  const prune = (...args: string[]) => cli.ok('object', 'prune', '-c', id, ...args);
  expect(await prune('--older-than', '1h')).toBe('Deleted 0 object versions\n');
  expect(await prune('--added-before', '2999-01-01', '--dry-run')).toBe('Would delete 3 object versions\n');
  expect(await prune('--added-before', '2999-01-01')).toBe('Deleted 3 object versions\n');
  expect(await admin.walk(`${path}/objects/?`)).toEqual([]);
});
