import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder, startServer, type TestServer } from '../support/server.ts';

const TAXII = 'application/taxii+json;version=2.1';

async function start(under: string[] = []) {
  const server = await startServer({ embedded: true, under });
  onTestFinished(async () => void (await server.stop()));
  return server;
}

function objectsOf(server: TestServer, query: string, init: RequestInit = {}) {
  const password = /TAXII password: (\w+)/.exec(server.output())?.[1];
  const headers = {
    Authorization: `Basic ${btoa(`admin:${password}`)}`,
    Accept: TAXII,
    'Content-Type': TAXII,
  };
  return fetch(`${server.url}/taxii2/default/collections/intel/objects/${query}`, { headers, ...init });
}

async function post(server: TestServer, count = 1) {
  const ids = Array.from({ length: count }, () => `ipv4-addr--${crypto.randomUUID()}`);
  const objects = ids.map((id) => ({ type: 'ipv4-addr', spec_version: '2.1', id, value: '192.0.2.1' }));
  const response = await objectsOf(server, '', { method: 'POST', body: JSON.stringify({ objects }) });
  if (response.status !== 202) throw new Error(`Refused with ${response.status}`);
  return ids;
}

async function storedIds(server: TestServer) {
  const ids: string[] = [];
  for (let page = { more: true, next: '', objects: [] }; page.more; ) {
    page = await (await objectsOf(server, page.next && `?next=${encodeURIComponent(page.next)}`)).json();
    ids.push(...(page.objects ?? []).map(({ id }) => id));
  }
  return ids;
}

/** With -D the server stays our child, and strace leaves when it does. */
const strace = (log: string, ...more: string[]) => ['strace', '-D', '-f', '-y', '-qq', '-o', log, ...more];

test('every commit is synced to disk, and so are tables and folders at a checkpoint', async () => {
  const log = join(scratchFolder(), 'calls');
  const server = await start(strace(log, '--seccomp-bpf', '-e', 'trace=fsync,fdatasync'));
  const syncs = (path: RegExp) => readFileSync(log, 'utf8').match(path)?.length ?? 0;

  for (let commit = 0; commit < 20; commit++) {
    const before = syncs(/pg_wal\/\w{24}>/g);
    await post(server);
    expect(syncs(/pg_wal\/\w{24}>/g)).toBeGreaterThan(before);
  }
  expect((await server.kill('SIGTERM')).code).toBe(0);
  for (const path of [/base\/\d+\/\d+>/g, /pg_control>/g, /pg_xact>/g])
    expect(syncs(path)).toBeGreaterThan(0);
});

test('kill -9 among writers loses nothing acknowledged, and keeps no half envelope', async () => {
  const server = await start();
  const acknowledged = await post(server, 10);
  for (const runMs of [700, 1100, 1500]) {
    const writers = Promise.allSettled(
      [1, 2, 3].map(async () => {
        for (;;) acknowledged.push(...(await post(server, 10)));
      }),
    );
    await sleep(runMs);
    await server.kill();
    await writers;
    await server.restart();
  }
  const stored = new Set(await storedIds(server));
  expect(acknowledged.length).toBeGreaterThan(10);
  expect(acknowledged.filter((id) => !stored.has(id))).toEqual([]);
  expect(stored.size % 10).toBe(0);
});

test('when the log cannot be written, the commit is not acknowledged and the server exits', async () => {
  // The signal is ignored so that the write fails, as on a full disk.
  const server = await start(['sh', '-c', 'trap "" XFSZ; exec "$@"', 'sh']);
  const acknowledged = await post(server);
  execFileSync('prlimit', ['--pid', String(server.pid), '--fsize=1000000']);
  await expect(post(server)).rejects.toThrow();

  const { code, stderr } = await server.program.exited;
  expect(stderr).toMatch(/^parapet: the embedded database in .* failed: .*too large/im);
  expect(code).toBe(1);
  await server.restart();
  expect(await storedIds(server)).toEqual(acknowledged);
});
