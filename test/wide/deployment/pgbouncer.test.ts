import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startDaemon } from '../../support/daemon.ts';
import { queryPostgres } from '../../support/databases.ts';
import { startFaultyBucket } from '../../support/faulty-bucket.ts';
import { databaseWith, hasPostgres } from '../../support/own-postgres.ts';
import { runProgram, scratchFolder, startServer } from '../../support/server.ts';
import { apiClient, newPentest, setUpOwner } from '../../support/tracker.ts';
import { fillEngagement, operations, pathOf, withStandIns } from '../../support/world.ts';
import { ADMIN_SQL, basic, clientOf, idsOf, tools } from '../../taxii/client.ts';

/** The URL of the same database through a PgBouncer with far fewer connections than its clients have. */
async function pooled(databaseUrl, mode = 'transaction') {
  const url = new URL(databaseUrl);
  const password = url.password && `password=${decodeURIComponent(url.password)}`;
  const target = `host=${url.hostname} port=${url.port || 5432} user=${url.username} ${password}`;
  const { stop } = await startDaemon({
    portCount: 1,
    command([port]) {
      const file = join(scratchFolder(), 'pgbouncer.ini');
      const lines = [
        '[databases]',
        `* = ${target}`,
        '[pgbouncer]',
        'listen_addr = 127.0.0.1',
        `listen_port = ${port}`,
      ];
      lines.push('unix_socket_dir =', 'auth_type = any', `pool_mode = ${mode}`, 'default_pool_size = 3');
      writeFileSync(file, lines.join('\n'));
      url.host = `127.0.0.1:${port}`;
      // It refuses to run as root.
      return ['pgbouncer', ...(process.getuid() === 0 ? ['--user', 'nobody'] : []), file];
    },
    probe: () => queryPostgres(url.href, 'select 1'),
  });
  onTestFinished(stop);
  return url.href;
}

async function startTwo(databaseUrl, settings = {}) {
  const shared = { ...settings, auth: { secret: 'shared' }, database: { prepared_statements: false } };
  const start = async () => {
    const server = await startServer({ databaseUrl, settings: shared });
    onTestFinished(() => server.stop());
    return server;
  };
  return Promise.all([start(), start()]);
}

describe.runIf(hasPostgres)('behind PgBouncer', () => {
  test('two servers migrate together, and serve both services under load', async () => {
    const bucket = await startFaultyBucket();
    onTestFinished(() => bucket.stop());
    const url = await pooled(await databaseWith(ADMIN_SQL));
    const servers = await startTwo(url, { ...withStandIns().settings, ...bucket.settings });
    const { headers } = await setUpOwner(servers[0]);
    const owners = servers.map((server) => apiClient(server, headers));
    const admins = servers.map((server) => clientOf(server, basic('admin', 'admin-pass')));
    const create = async (path) =>
      (await admins[0].send('POST', `/management/${path}`, { title: 'Pooled' })).body.id;
    const root = await create('api-roots');
    const collection = `/taxii2/${root}/collections/${await create(`api-roots/${root}/collections`)}`;

    const batches = Array.from({ length: 40 }, () => tools(25));
    const [posts, ...furnished] = await Promise.all([
      Promise.all(batches.map((batch, at) => admins[at % 2].add(collection, batch))),
      ...owners.map((owner, at) => fillEngagement(owner, `mark${at}`)),
    ]);
    expect(posts.map(({ body }) => body.success_count)).toEqual(batches.map(() => 25));
    for (const admin of admins) {
      const polled = await admin.walk(`${collection}/objects/?limit=70`);
      expect(idsOf(polled).sort()).toEqual(idsOf(batches.flat()).sort());
    }

    const reads = operations.filter(({ method }) => method === 'GET');
    for (const [at, ids] of furnished.entries()) {
      const other = owners[1 - at];
      const scan = `/pentests/${ids.pentest_id}/scans/${ids.scan_id}`;
      await expect.poll(async () => (await other.get(scan)).status).toMatch(/completed|failed/);
      const file = await other.send('GET', `/findings/${ids.finding_id}/attachments/${ids.attachment_id}`);
      expect(String(file.bytes)).toBe(`mark${at}`);
      for (const read of reads.filter(({ route }) => route !== 'GET /ready'))
        expect((await other.send('GET', pathOf(read, ids))).status, read.route).toBeLessThan(500);
    }
    for (const server of servers) expect(server.output()).not.toContain('ERROR');
  });

  test('a server that stops in the middle of a change loses its locks', async () => {
    const direct = await databaseWith();
    const url = await pooled(direct);
    const settings = { database: { prepared_statements: false, max_silence_secs: 3 } };
    const server = await startServer({ databaseUrl: url, settings });
    onTestFinished(() => server.stop());
    const owner = await setUpOwner(server);
    const { path } = await newPentest(owner);
    // So that the stop falls inside the change.
    await queryPostgres(
      direct,
      `create function stall() returns trigger language plpgsql as 'begin perform pg_sleep(2); return new; end';
       create trigger stall before insert on tracker_findings for each row execute function stall()`,
    );
    const change = owner.send('POST', `${path}/findings`, { title: 'Unfinished' });
    const stalled =
      "select from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";
    await expect.poll(() => queryPostgres(direct, stalled)).toHaveLength(1);
    process.kill(server.pid, 'SIGSTOP');
    await queryPostgres(direct, "set lock_timeout = '1min'; select from tracker_pentests for update").finally(
      () => process.kill(server.pid, 'SIGCONT'),
    );
    expect((await change).status).toBe(503);
    expect((await owner.get(`${path}/findings`)).total).toBe(0);
  });

  test('indexes on a large table are built concurrently', async () => {
    const direct = await databaseWith();
    expect((await runProgram(['migrate', '--database-url', direct])).code).toBe(0);
    await queryPostgres(
      direct,
      `drop index parapet_blocks_by_label, parapet_blocks_by_message;
      insert into content_blocks (content) select decode(repeat('ab', 1500), 'hex') from generate_series(1, 15000);
      create table seen (query text);
      create function note() returns event_trigger language plpgsql as
        'begin insert into seen values (current_query()); end';
      create event trigger note on ddl_command_end when tag in ('CREATE INDEX') execute procedure note()`,
    );
    await startTwo(await pooled(direct));
    const valid = `select from pg_index where indisvalid and indexrelid::regclass::text like 'parapet_blocks_%'`;
    expect(await queryPostgres(direct, `select count(*) from (${valid}) i`)).toEqual([{ count: 2 }]);
    const seen = await queryPostgres(direct, 'select distinct left(query, 25) as query from seen');
    expect(seen).toEqual([{ query: 'create index concurrently' }]);
  });

  test('prepared statements are refused in transaction mode, and work in session mode', async () => {
    const direct = await databaseWith();
    const migrate = async (mode) => runProgram(['migrate', '--database-url', await pooled(direct, mode)]);
    expect(await migrate('transaction')).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(/^parapet: .* pooler .*; set database.prepared_statements = false\n$/),
    });
    expect(await migrate('session')).toMatchObject({ code: 0, stderr: '' });
  });
});
