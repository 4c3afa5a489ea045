import { once } from 'node:events';
import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { listenOnNode } from '../../runtimes/node.ts';
import { copyEmptyDatabase } from '../support/databases.ts';
import { runProgram, scratchFolder, useServer } from '../support/server.ts';
import { openConnection } from './connection.ts';

const server = useServer({ env: { SVC_LOG: 'debug' }, settings: { auth: { secret: 'the-signing-secret' } } });
const JSON_TYPE = 'Content-Type: application/json';

test('logs a request on one line, with its caller and without its query', async () => {
  expect((await fetch(`${server.url}/management/health?token=hidden`)).status).toBe(200);
  await expect
    .poll(server.output)
    .toMatch(
      /^\S+Z DEBUG request method="GET" path="\/management\/health" status=200 ms=\d+ from="127.0.0.1"$/m,
    );
  expect(server.output()).not.toMatch(/hidden|the-signing-secret/);
});

describe.each(['keep-alive', 'close'])('a client that reads only after sending (%s)', (persistence) => {
  const MIB = 1024 * 1024;
  // More than the runtimes' own limits, and slower than they would wait.
  const MEBIBYTES = 140;

  test.each(['declared', 'chunked'])('gets our 413 for an oversized %s body', async (framing) => {
    const chunked = framing === 'chunked';
    const client = await openConnection(server.url);
    const length = chunked ? 'Transfer-Encoding: chunked' : `Content-Length: ${MEBIBYTES * MIB}`;
    await client.sendHead('POST /management/auth', JSON_TYPE, length, `Connection: ${persistence}`);
    const piece = Buffer.from(chunked ? `${MIB.toString(16)}\r\n${' '.repeat(MIB)}\r\n` : ' '.repeat(MIB));
    for (let sent = 0; sent < MEBIBYTES; sent++) {
      await client.send(piece);
      if (sent === 20) await sleep(700);
    }
    if (chunked) await client.send('0\r\n\r\n');
    expect(await client.receive(/\}/)).toMatch(/^HTTP\/1.1 413 .*larger than the limit/s);
    client.close();
  });
});

test('a declared oversized body is refused before it is sent', async () => {
  const client = await openConnection(server.url);
  await client.sendHead('POST /management/auth', JSON_TYPE, 'Content-Length: 9000000000');
  expect(await client.receive(/\}/)).toMatch(/^HTTP\/1.1 413 /);
  client.close();
});

test('a taken port is one line and a failure', async () => {
  const { port } = new URL(server.url);
  const dataDir = scratchFolder();
  await copyEmptyDatabase(dataDir);
  const { code, stdout, stderr } = await runProgram(['serve', '--port', port, '--data-dir', dataDir], {
    env: { SVC_LOG: 'warn' },
  });
  expect(stderr).toBe(
    `parapet: cannot listen on 127.0.0.1 port ${port}: the port is already in use; choose another with --port\n`,
  );
  expect([code, stdout]).toEqual([1, '']);
});

test.each(['SIGTERM', 'SIGINT'] as const)(
  '%s lets a request in flight finish, then exits 0',
  async (signal) => {
    const body = JSON.stringify({ username: 'nobody', password: 'not a password' });
    const [idle, busy] = [await openConnection(server.url), await openConnection(server.url)];
    await busy.sendHead('POST /management/auth', JSON_TYPE, `Content-Length: ${body.length}`);
    await busy.send(body.slice(0, 5));
    await idle.sendHead('GET /management/health');
    await idle.receive(/\}/);

    const exited = server.kill(signal);
    await server.program.waitFor(/INFO stopping/);
    server.kill(signal);
    const newcomer = () =>
      fetch(`${server.url}/management/health`).then(
        ({ ok }) => ok,
        () => false,
      );
    await expect.poll(newcomer).toBe(false);
    await busy.send(body.slice(5));

    // The answer needs the database, so that is still open too.
    expect(await busy.receive(/\}/)).toMatch(/^HTTP\/1.1 401 /);
    const { code, stderr } = await exited;
    expect(stderr).not.toMatch(/WARN cutting|ERROR/);
    expect(code).toBe(0);
    idle.close();
    busy.close();
    await server.restart();
  },
);

test('a stop lets a long reply that is already written reach a slow reader', async () => {
  // The listener replaces these, and other files run in this process later.
  vi.stubGlobal('Request', Request).stubGlobal('Response', Response);
  onTestFinished(() => void vi.unstubAllGlobals());
  const body = 'x'.repeat(32 * 1024 * 1024);
  const options = { hostname: '127.0.0.1', port: 0, tls: undefined, idleSeconds: 75 };
  const listener = await listenOnNode({ ...options, fetch: () => new Response(body) });
  const [reply] = await once(get(`http://127.0.0.1:${listener.port}/`), 'response');
  const stopped = listener.stop();
  await sleep(100);
  expect((await text(reply)).length).toBe(body.length);
  await stopped;
});

test('migrate finds nothing left to do, and refuses a newer schema as serve does', async () => {
  await server.kill('SIGTERM');
  const storage = server.databaseUrl
    ? ['--database-url', server.databaseUrl]
    : ['--data-dir', server.dataDir];
  expect(await runProgram(['migrate', ...storage])).toEqual({
    code: 0,
    stdout: expect.stringMatching(/^Up to date: .*\n$/),
    stderr: '',
  });

  await server.sql(
    "insert into parapet_migrations (component, version, name) values ('sign-in', 999, 'future')",
  );
  for (const command of [['migrate'], ['serve', '--port', '0']]) {
    const { code, stderr } = await runProgram([...command, ...storage]);
    expect(stderr).toMatch(/^parapet: the database is newer than this program.*\n$/);
    expect(code).toBe(1);
  }
});
