import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { digest } from '../../../lib/core/secrets.ts';
import { scratchFolder, startServer, type TestServer } from '../../support/server.ts';
import { setUpOwner } from '../../support/tracker.ts';
import { ADMIN_SQL, TAXII } from '../../taxii/client.ts';
import { seededRandom, startLoad } from './load.ts';
import { furnishExchange, taxiiPollers, taxiiWriters } from './taxii-clients.ts';
import { trackerWriters } from './tracker-clients.ts';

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

async function post(server: TestServer) {
  const ids = [`ipv4-addr--${crypto.randomUUID()}`];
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

test('kill -9 at any moment loses nothing acknowledged, and leaves nothing half done', async () => {
  const server = await startServer({ embedded: true, seedSql: ADMIN_SQL });
  onTestFinished(async () => void (await server.stop()));
  await furnishExchange(server);
  const writers = [
    ...taxiiWriters(server, 'one'),
    ...(await trackerWriters(await setUpOwner(server), 'one')),
  ];
  const load = startLoad([...writers, ...taxiiPollers([server])], 0);
  onTestFinished(load.stop);

  const random = seededRandom();
  const cut = new Set();
  for (let kill = 0; kill < 4; kill++) {
    await load.progress();
    await sleep(random() * 500);
    const casualties = load.casualties();
    await server.kill();
    for (const name of await casualties) cut.add(name);
    await server.restart();
  }
  await load.progress();
  await load.verify();
  expect(writers.filter(({ name }) => !cut.has(name))).toEqual([]);

  // Every stored file belongs to a row, or is listed for the sweep.
  await server.kill('SIGTERM');
  const known = await server.sql(`
    select key from tracker_loose_files union select file_key from tracker_files
    union select file_key from tracker_attachments union select file_key from tracker_proposals
    union select file_key from tracker_imports where file_key is not null`);
  const stored = readdirSync(join(server.dataDir, 'files'), { recursive: true }).flatMap(
    (path) => /^\w\w\/(.+)/.exec(path)?.[1] ?? [],
  );
  expect(stored.length).toBeGreaterThan(0);
  expect(known.map(({ key }) => digest(key))).toEqual(expect.arrayContaining(stored));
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
