import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { projectRoot } from '../../support/paths.ts';
import { basic, idsOf, stix, tools, useExchange } from '../../taxii/client.ts';
import { asBundle, publish } from '../../taxii/feeds/sources.ts';
import { adminCli, scratchFile, taxiiCli } from './taxii-cli.ts';

const { server, admin, newCollection } = useExchange({ ownProcess: true });
const { run, ok, json } = adminCli(server);

test('a feed is added, run, shown, paused and deleted', async () => {
  const { id: collection, path } = await newCollection({ title: 'Mirror' });
  const source = { objects: tools(3), authorization: basic('hub', ' pass word ') };
  const url = await publish(source);
  const secret = ['--feed-username', 'hub', '--feed-password-file', scratchFile('secret', ' pass word \r\n')];
  const added = await json(
    'feed',
    'add',
    '-c',
    'Mirror',
    '--feed-url',
    url,
    '--interval',
    '6h',
    ...secret,
    '--wait',
  );
  expect(added).toMatchObject({ collection, interval_secs: 21_600, run: { stored: 3, refused: 0 } });
  const id = ['--id', String(added.id)];

  const broken = stix('tool', { modified: 'yesterday' });
  source.objects.push(stix(), broken);
  expect(await run(['feed', 'run', ...id, '--wait'])).toMatchObject({
    code: 3,
    stdout: `Feed ${added.id}: 1 stored, 3 unchanged, 1 refused\n`,
  });
  const shown = await ok('feed', 'show', ...id);
  expect(shown).toMatch(/Credentials +username, password\nInterval +6h\n/);
  expect(shown).toMatch(new RegExp(`${broken.id} .*modified`));

  expect(await ok('feed', 'update', ...id, '--pause')).toContain('which is paused');
  expect(await ok('feed', 'list')).toMatch(
    new RegExp(`^${added.id}\t${url}\tMirror\tpaused\t\\S+Z\t4\t1\t\n$`),
  );
  expect(await run(['feed', 'run', ...id])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('paused'),
  });

  await ok('feed', 'delete', ...id);
  expect(await json('feed', 'list')).toEqual([]);
  expect(idsOf(await admin.walk(`${path}/objects/?`))).toEqual(idsOf(source.objects.slice(0, 4)));
});

test('a failed run fails the wait, and a token comes from a variable or standard input', async () => {
  const { id: collection } = await newCollection();
  const url = await publish({ objects: tools(2), authorization: 'Bearer right-token' });
  const add = [
    'feed',
    'add',
    '-c',
    collection,
    '--feed-url',
    url,
    '--feed-token-env',
    'OLD',
    '--wait',
    '--json',
  ];
  const failed = await run(add, { env: { OLD: 'wrong-token' } });
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringMatching(/Feed \d+ failed: .*401/) });
  expect(failed.stdout + failed.stderr).not.toContain('wrong-token');
  const id = ['--id', String(JSON.parse(failed.stdout).id)];

  expect(failed.stderr).toContain(`"feed update ${id.join(' ')}" changes it`);

  const stdin = scratchFile('token', 'right-token\n');
  expect((await run(['feed', 'update', ...id, '--pause', '--feed-token-file', '-'], { stdin })).code).toBe(0);
  expect(await json('feed', 'update', ...id, '--resume', '--wait')).toMatchObject({
    run: { stored: 2 },
    last_error: null,
  });
  expect(await json('feed', 'update', ...id, '--interval', '1d', '--wait')).toMatchObject({
    run: { unchanged: 2 },
  });

  const moved = await run(['feed', 'update', ...id, '--pause', '--feed-url', `${server.url}/bundle.json`]);
  expect(moved.stderr).toBe('It no longer has its token\n');
});

test('a private CA and a client certificate come from files, and an empty value removes them', async () => {
  const { id: collection } = await newCollection();
  const [certFile, keyFile] = ['crt', 'key'].map((ending) =>
    join(projectRoot, `test/runtimes/fixtures/loopback.${ending}`),
  );
  const [cert, key] = [readFileSync(certFile), readFileSync(keyFile)];
  const answer = asBundle(tools(2));
  const source = createServer({ cert, key, ca: cert, requestCert: true }, (_request, response) =>
    answer(response),
  );
  await once(source.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void source.close());

  const url = `https://127.0.0.1:${source.address().port}/bundle.json`;
  const files = ['--ca-certificate', certFile, '--client-certificate', certFile, '--client-key', keyFile];
  const feed = await json('feed', 'add', '-c', collection, '--feed-url', url, ...files, '--wait');
  expect(feed.stored).toBe(2);
  const update = ['feed', 'update', '--id', String(feed.id), '--pause'];
  expect((await run([...update, '--ca-certificate', keyFile])).stderr).toContain(
    '--ca-certificate must be PEM',
  );
  const changed = await json(...update, '--client-certificate=', '--client-key=');
  expect(changed.credentials).toEqual(['ca_certificate']);
});

test.each([
  ['add -c a --url http://127.0.0.1:1/', '--feed-url is required: it names the source'],
  ['update --id 1', 'Give at least one option'],
  ['update --id 1 --interval 15', '--interval must be such as 90s, 15m, 6h or 1d, up to 31d'],
  ['update --id 1 --feed-username hub', 'Give the password of "hub"'],
  ['update --id 1 --feed-token a --feed-token-env B', 'Give --feed-token or --feed-token-env, not both'],
  ['update --id 1 --feed-token-env s3cret', '--feed-token-env must be the name of a variable that is set'],
  ['update --id 1 --client-key - --client-certificate -', 'can be standard input'],
])('feed %s is wrong usage', async (line, message) => {
  const { code, stderr } = await taxiiCli(['feed', ...line.split(' ')]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stderr).not.toContain('s3cret');
});

test('with no server running, it says that nothing is fetched yet', async () => {
  const { id: collection } = await newCollection();
  const { databaseUrl, dataDir } = server;
  const local = databaseUrl ? ['--database-url', databaseUrl] : ['--data-dir', dataDir];
  await server.kill('SIGTERM');
  const url = await publish({ objects: tools(2) });
  const added = await taxiiCli([...local, 'feed', 'add', '-c', collection, '--feed-url', url, '--json']);
  expect(added).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(databaseUrl ? /only while a server runs/ : /No server is running/),
  });
  const id = ['--id', String(JSON.parse(added.stdout).id)];
  if (!databaseUrl) expect((await taxiiCli([...local, 'feed', 'run', ...id, '--wait'])).code).toBe(5);

  await server.restart();
  const { stdout } = await taxiiCli([...local, 'feed', 'run', ...id, '--wait', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ status: 'waiting', stored: 2 });
});
