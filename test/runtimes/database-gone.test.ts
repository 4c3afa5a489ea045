import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { proxyTo } from '../support/database-proxy.ts';
import { createPostgresDatabase, queryPostgres, withPostgres } from '../support/databases.ts';
import { hasPostgres } from '../support/own-postgres.ts';
import { scratchFolder, useServer } from '../support/server.ts';
import { standInTool } from '../support/stand-in.ts';
import { expectRefusal, newPentest, setUpOwner } from '../support/tracker.ts';
import { basic, clientOf } from '../taxii/client.ts';
import { eventually, FOUND } from '../tracker/scans/scan-server.ts';

describe.runIf(hasPostgres)('a server on a Unix socket', () => {
  const tool = standInTool();
  let [database, proxy, owner] = [];
  afterAll(() => proxy.close().then(database.drop));
  const server = useServer(async () => {
    const folder = scratchFolder();
    database = await createPostgresDatabase(process.env.TEST_DATABASE_URL);
    // Time enough for a test to close a circle of locks.
    await queryPostgres(
      database.url,
      `alter database ${database.url.split('/').at(-1)} set deadlock_timeout = '3s'`,
    );
    proxy = await proxyTo(database.url, join(folder, '.s.PGSQL.5432'));
    const settings = { scan: { nmap: tool.path }, database: { max_wait_secs: 5 } };
    return { databaseUrl: `${proxy.url}?host=${folder}`, settings };
  });

  async function engagement() {
    owner ??= await setUpOwner(server);
    return newPentest(owner);
  }

  /** A scan whose tool has found a port, and ends at `finish`. */
  async function midScan() {
    const { id, path } = await engagement();
    await owner.post(`${path}/ip-ranges`, { cidr: '192.0.2.0/24', scope: 'in_scope' });
    const [waitsFor, earlier] = [join(scratchFolder(), 'end'), tool.calls().length];
    tool.behave({ output: FOUND, waitsFor });
    const scan = await owner.post(`${path}/scans`, { tool: 'nmap', targets: ['192.0.2.1'] });
    await eventually(() => expect(tool.calls()).toHaveLength(earlier + 1));
    server.program.clearOutput();
    return {
      id,
      finish: () => writeFileSync(waitsFor, ''),
      async expectKept() {
        await expect.poll(async () => (await owner.get(`${path}/scans/${scan.id}`)).finished_at).toBeTruthy();
        expect((await owner.get(`${path}/ports`)).items).toMatchObject([{ port: 22 }]);
        expect(tool.calls()).toHaveLength(earlier + 1);
      },
    };
  }
  const retried = () => server.program.waitFor(/scan's results wait|could not import/);

  test('answers 503 while the socket is gone, and keeps the output of a scan that ends meanwhile', async () => {
    const scan = await midScan();
    await proxy.close();
    try {
      for (let round = 0; round < 3; round++) {
        await expectRefusal(owner.send('GET', '/pentests'), 503, /database is unavailable/);
        await expectRefusal(owner.send('POST', '/pentests', { name: 'a' }), 503, /database is unavailable/);
        expect((await clientOf(server, basic('admin', 'x')).get('/taxii2/')).status).toBe(503);
      }
      scan.finish();
      await retried();
    } finally {
      await proxy.open();
    }
    await scan.expectKept();
  });

  test('keeps the output of a scan that ends while its engagement is locked for too long', async () => {
    const scan = await midScan();
    await withPostgres(database.url, (db) =>
      db.begin(async (sql) => {
        await sql`select from tracker_pentests where id = ${scan.id} for no key update`;
        scan.finish();
        await retried();
      }),
    );
    await scan.expectKept();
  });

  test('answers 503 to a change that is ended as a deadlock, and makes none of it', async () => {
    const { id, path } = await engagement();
    await withPostgres(database.url, (db) =>
      db.begin(async (sql) => {
        // The session that checks first is the one that is ended.
        await sql`set local deadlock_timeout = '1min'`;
        await sql`lock table tracker_findings in share mode`;
        const change = owner.send('POST', `${path}/findings`, { title: 'Caught' });
        const waiting = sql`select from pg_locks where relation = 'tracker_findings'::regclass and not granted`;
        await expect.poll(() => sql`${waiting}`, { interval: 10 }).toHaveLength(1);
        await sql`select from tracker_pentests where id = ${id} for update`;
        await expectRefusal(change, 503, /busy/);
      }),
    );
    await server.program.waitFor(/gave up waiting for the database.*deadlock detected/);
    expect((await owner.get(`${path}/findings`)).total).toBe(0);
  });
});
