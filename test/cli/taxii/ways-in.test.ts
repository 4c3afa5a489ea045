import { expect, test } from 'vitest';
import { idsOf, tools, useExchange } from '../../taxii/client.ts';
import { scratchFile, taxiiCli } from './taxii-cli.ts';

const { server, admin, newCollection } = useExchange({ ownProcess: true });

test('the local ways in need no credentials, and reach the same data', async () => {
  const { id, path } = await newCollection();
  const objects = tools(3);
  const { databaseUrl, dataDir, url } = server;
  const flags = databaseUrl ? ['--database-url', databaseUrl] : ['--data-dir', dataDir];
  const file = scratchFile('bundle.json', JSON.stringify({ objects }));

  // Through SVC_URL, this would be refused.
  const pushed = await taxiiCli([...flags, 'push', '-c', id, file], { env: { SVC_URL: url } });
  expect(pushed).toMatchObject({ code: 0, stderr: '' });
  expect(idsOf(await admin.walk(`${path}/objects/?`))).toEqual(idsOf(objects));

  const settings = databaseUrl ? `[database]\nurl = "${databaseUrl}"` : `data_dir = "${dataDir}"`;
  const config = ['--config', scratchFile('taxii.toml', settings)];
  const unnamed = databaseUrl ? { env: { DATABASE_URL: databaseUrl } } : { cwd: dataDir };
  expect((await taxiiCli(['collection', 'list'], unnamed)).stdout).toBe(
    `${id}\tFeed\t\tno\tno\tall\tMain Exchange\n`,
  );

  await server.kill('SIGTERM');
  expect(JSON.parse((await taxiiCli(['pull', '-c', id, ...config])).stdout).objects).toEqual(objects);
});

test('with no database to be found, it says how to name one', async () => {
  expect(await taxiiCli(['account', 'list'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--database-url'),
  });
});
