import { expect, test } from 'vitest';
import { useExchange } from '../../taxii/client.ts';
import { adminCli, scratchFile } from './taxii-cli.ts';

const FILE = `services:
  - {id: inbox, type: INBOX, properties: {path: /services/inbox}}
collections:
  - {name: "007", service_ids: [inbox]}
accounts:
  - {username: admin, password: admin-pass, is_admin: true}
  - {username: reader, password: secret, permissions: {"007": read}}
`;

const { server } = useExchange();
const cli = adminCli(server);

test('sync previews, applies and counts', async () => {
  const file = scratchFile('data.yaml', Buffer.from(`\ufeff${FILE.replaceAll('\n', '\r\n')}`, 'utf16le'));
  expect(await cli.ok('sync', '--dry-run', file)).toMatch(/reader[\s\S]+Dry run: nothing was changed\n$/);
  expect((await cli.ok('sync', file)).split('\n')).toEqual([
    'Services: 1 created, 0 updated, 0 deleted',
    'Collections: 1 created, 0 updated, 0 disabled',
    expect.stringMatching(/^Accounts: 1 created, \d updated$/),
    'Configuration synchronized successfully',
    '',
  ]);
});

test('content delete keeps to its window', async () => {
  await server.sql(`
    insert into content_blocks (timestamp_label, content)
    values ('2020-01-01Z', 'a'), ('2021-01-01Z', 'b'), ('2022-01-01Z', 'c'), (now(), 'd');
    insert into collection_to_content_block (collection_id, content_block_id)
    select c.id, b.id from data_collections c, content_blocks b`);
  const remove = (...args: string[]) => cli.ok('content', 'delete', '-c', '007', ...args);
  expect(await remove('--older-than', '1d', '--dry-run')).toBe('Would delete 3 content blocks\n');
  expect(await remove('--begin', '2020-06-01', '--end', '2021-06-01', '-m')).toBe(
    'Deleted 1 content block\n',
  );
  expect(await remove('--older-than', '1d')).toBe('Deleted 2 content blocks\n');
});

test('a faulty file is refused, and -f deletes the collections that a file lacks', async () => {
  const faulty = await cli.run(['sync', scratchFile('data.yaml', 'colections: []')]);
  expect(faulty).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('colections') });
  const { stdout } = await cli.run(['sync', '-f', '-'], {
    stdin: scratchFile('data.yaml', 'collections: []'),
  });
  expect(stdout).toContain('Collections: 0 created, 0 updated, 0 disabled, 1 deleted\n');
});

test('faults are printed one a line, and cannot drive the terminal', async () => {
  const yaml = 'collections:\n  - {name: a, service_ids: ["x\\u202ey"]}\n  - {name: b, service_ids: [z]}\n';
  const { code, stderr } = await cli.run(['sync', scratchFile('data.yaml', yaml)]);
  expect(code).toBe(1);
  expect(stderr.split('\n')).toEqual([
    'taxii-cli: Nothing was changed. The sync file has faults:',
    expect.stringMatching(/^ {2}line 2: .*"x\\u202ey"$/),
    expect.stringMatching(/^ {2}line 3: .*"z"/),
    '',
  ]);
});
