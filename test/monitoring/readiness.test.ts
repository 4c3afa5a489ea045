import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { queryPostgres } from '../support/databases.ts';
import { startFaultyBucket } from '../support/faulty-bucket.ts';
import { databaseWith, hasPostgres } from '../support/own-postgres.ts';
import { startServer, useServer } from '../support/server.ts';
import { newPentest, setUpOwner, uploadForm } from '../support/tracker.ts';

const TRACKER = '/api/v1/ready';
const EXCHANGE = '/management/ready';

const bucket = await startFaultyBucket();
afterAll(() => bucket.stop());
const server = useServer({ ownProcess: true, settings: { ...bucket.settings, stop_delay_secs: 600 } });

async function ask(path, { url } = server) {
  const response = await fetch(url + path);
  return [response.status, await response.json()];
}

test('both services are ready without credentials, and metrics are off', async () => {
  await expect.poll(() => ask(TRACKER)).toEqual([200, { status: 'ready' }]);
  await expect.poll(() => ask(EXCHANGE)).toEqual([200, { ready: true }]);
  expect((await ask('/metrics'))[0]).toBe(404);
});

test('a store that hangs makes the tracker unready, and a crowd shares one probe', async () => {
  bucket.fail('GET', 'hang', { times: 1 });
  await expect.poll(() => ask(TRACKER)).toEqual([503, { error: 'The file store is unavailable' }]);
  const earlier = bucket.requests.length;
  await Promise.all(Array.from({ length: 50 }, () => ask(TRACKER)));
  expect(bucket.requests.length - earlier).toBeLessThan(10);
  await expect.poll(async () => (await ask(EXCHANGE))[0]).toBe(200);
  await expect.poll(async () => (await ask(TRACKER))[0]).toBe(200);
});

test('a stopping server is unready, and serves on for its delay', async () => {
  onTestFinished(() => server.kill());
  void server.program.signal('SIGTERM');
  await server.program.waitFor(/INFO stopping/);
  for (const path of [TRACKER, EXCHANGE])
    expect(await ask(path)).toEqual([503, { error: 'The server is stopping' }]);
  expect(await ask('/api/v1/health')).toEqual([200, { status: 'ok' }]);
});

describe.runIf(hasPostgres)('on PostgreSQL', () => {
  async function start(databaseUrl, settings = {}) {
    const started = await startServer({ databaseUrl, settings });
    onTestFinished(() => started.stop());
    return started;
  }

  test('neither service is ready while the database refuses connections', async () => {
    const url = await databaseWith();
    const own = await start(url);
    const name = new URL(url).pathname.slice(1);
    const admin = (text) => queryPostgres(process.env.TEST_DATABASE_URL, text);
    await admin(`alter database ${name} allow_connections false`);
    await admin(`select pg_terminate_backend(pid) from pg_stat_activity where datname = '${name}'`);
    for (const path of [TRACKER, EXCHANGE])
      await expect.poll(() => ask(path, own)).toEqual([503, { error: 'The database is unavailable' }]);
    await admin(`alter database ${name} allow_connections true`);
    for (const path of [TRACKER, EXCHANGE])
      await expect.poll(async () => (await ask(path, own))[0]).toBe(200);
  });

  test('a server says what it does not share with the others', async () => {
    const url = await databaseWith();
    const first = await start(url, { auth: { secret: 'shared' } });
    const owner = await setUpOwner(first);
    await owner.post(`${(await newPentest(owner)).path}/files/upload`, uploadForm('proof', 'a.txt'));
    await first.restart();
    await first.program.waitFor(/INFO files are kept on this machine/);
    expect(first.output()).not.toContain('WARN');

    const { program } = await start(url);
    await program.waitFor(/WARN auth.secret is not set/);
    await program.waitFor(/WARN the database lists files that this store lacks/);
  });
});
