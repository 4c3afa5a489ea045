import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { writeArchive } from '../../lib/backup/write-archive.ts';
import { listTables } from '../../lib/db/catalogue.ts';
import { archiveHost, openTempFile } from '../../runtimes/adapters/archive-host.ts';
import { DiskFiles } from '../../runtimes/adapters/disk-files.ts';
import { withEmbedded } from '../support/databases.ts';
import { nmapReport } from '../support/nmap.ts';
import { codeOf, stepNow } from '../support/second-factor.ts';
import { runProgram, scratchFolder, startServer, useServer } from '../support/server.ts';
import { standInTool } from '../support/stand-in.ts';
import { apiClient, signIn } from '../support/tracker.ts';
import { withStandIns } from '../support/world.ts';
import { basic, clientOf, idsOf, tools } from '../taxii/client.ts';
import { attemptSignIn } from '../tracker/identity/team.ts';
import { saved } from './archives.ts';
import { EXTREMES_SQL, fillEveryTable } from './fill-every-table.ts';
import { backUp, emptyPlace, everythingIn, expectSameRows, flagsOf, query, restore } from './stored.ts';

const server = useServer(() => ({
  ...withStandIns(standInTool({ output: nmapReport() }).path),
  ownProcess: true,
}));
const copy = { dataDir: join(scratchFolder(), 'not', 'yet', 'made') };
let world: Awaited<ReturnType<typeof fillEveryTable>>;
let file: string;

beforeAll(async () => {
  world = await fillEveryTable(server);
  await server.sql(EXTREMES_SQL);
  file = await backUp(server);
  await restore(file, copy);
});

test('an archive is private, and replaces a file only when told to', async () => {
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const taken = join(dirname(file), 'taken');
  writeFileSync(taken, 'precious');
  const refused = await runProgram(['backup', taken, ...flagsOf(server)]);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('give --force') });
  expect(readFileSync(taken, 'utf8')).toBe('precious');

  expect((await runProgram(['backup', '--force', taken, ...flagsOf(server)])).code).toBe(0);
  expect((await runProgram(['restore', '--check', taken])).stdout).toMatch(/^The backup is intact/);
  expect(readdirSync(dirname(file)).sort()).toEqual(['backup.tar.gz', 'taken']);
});

test('a database that holds data is refused, and the copy equals the original', async () => {
  const again = await runProgram(['restore', file, ...flagsOf(copy)]);
  expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining('already holds data') });

  await server.kill('SIGTERM');
  const original = await everythingIn(server);
  expect(original.files.length).toBeGreaterThan(5);
  expect(original.parapet_feed_refusals).toHaveLength(2);
  expect(original.tracker_findings).toHaveLength(5003);
  // An empty table would come back whole whatever the backup did.
  const tables = await query(
    server,
    `select tablename from pg_tables where tablename ~ '^tracker_' order by 1`,
  );
  expect(tables.map(({ tablename }) => tablename).filter((name) => !original[name])).toEqual([
    'tracker_idempotency_keys',
    'tracker_loose_files',
    'tracker_sessions',
  ]);
  expectSameRows(await everythingIn(copy), original);
});

test('the embedded database is saved as of one moment, while every table changes between its statements', async () => {
  const before = await everythingIn(copy);
  const bytes = await withEmbedded(copy.dataDir, async (db) => {
    const tables = await listTables(db);
    let rounds = 0;
    // It would wait for ever if the backup held the one connection.
    async function churn() {
      const some = `abs(hashtext(ctid::text || '${++rounds}')) % 8`;
      const changes = tables.map(
        ({ name, columns: [{ name: first }] }) => `
          update ${name} set "${first}" = "${first}" where ${some} < 3; delete from ${name} where ${some} = 3;`,
      );
      await db.begin((sql) =>
        sql.unsafe(`set local session_replication_role = replica; ${changes.join('')}`),
      );
      await db.unsafe(`update tracker_findings set title = 'Changed'; select 1 / 0`).catch(() => {});
      await db`update tracker_findings set title = 'Changed' where id % 50 = ${rounds}`;
      await db`insert into tracker_orgs (name, slug) values ('Later', ${`later-${rounds}`})`;
      // So that new rows take the places of old ones.
      if (rounds % 4 === 0) await db`vacuum`;
    }
    async function openChurningFile() {
      const temp = await openTempFile(scratchFolder());
      const { append } = temp;
      return Object.assign(temp, {
        append: (chunks) => append(chunks).then(() => (rounds < 45 ? churn() : undefined)),
      });
    }
    const files = new DiskFiles(join(copy.dataDir, 'files'));
    const source = { db, files, openTempFile: openChurningFile, allowMissingFiles: false };
    const archive = writeArchive(archiveHost, { ...source, sharesConnection: true });
    return new Response(archive).bytes();
  });
  const changed = await everythingIn(copy);
  expect(changed.tracker_findings.length).toBeLessThan(500);
  expect(changed.triggers).toEqual(before.triggers);

  const place = await emptyPlace();
  await restore(saved(bytes), place);
  expect(await everythingIn(place)).toEqual(before);
});

test('after a restore sessions have ended, no scan or feed starts, and a poller misses nothing', async () => {
  await server.kill('SIGTERM');
  await query(
    server,
    `update parapet_feeds set paused = false;
    update tracker_scan_tasks set status = 'queued', finished_at = null;
    insert into tracker_scan_tasks (pentest_id, scan_id, target, status, lease, lease_ends_at)
      select pentest_id, scan_id, target, 'running', gen_random_uuid(), now() from tracker_scan_tasks`,
  );
  const place = await emptyPlace();
  expect((await restore(await backUp(server), place)).stdout).toContain(
    'Cancelled 1 unfinished scan\nPaused 1 feed\n',
  );
  const tool = standInTool();
  const restored = await startServer({ ...place, settings: withStandIns(tool.path).settings });
  onTestFinished(restored.stop);

  expect((await apiClient(restored, world.owner.headers).send('GET', '/me')).status).toBe(401);
  const { secret, recoveryCodes } = world.factor;
  const codes = [undefined, codeOf(secret, stepNow() + 1), recoveryCodes[0]];
  const attempts = await Promise.all(codes.map((code) => attemptSignIn(restored, 'careful', { code })));
  expect(attempts.map(({ status }) => status)).toEqual([401, 200, 200]);
  const owner = await signIn(restored, 'olive');
  expect((await owner.get(`${world.path}/scans`)).items[0].status).toBe('cancelled');
  const download = await owner.send('GET', `${world.path}/files/download?path=evidence.bin`);
  expect(download.bytes.equals(world.evidence)).toBe(true);
  const [report] = (await owner.get(`${world.path}/reports`)).items;
  const issued = await owner.send('GET', `${world.path}/reports/${report.id}/download`);
  expect(createHash('sha256').update(issued.bytes).digest('hex')).toBe(report.files[0].sha256);

  const admin = clientOf(restored, basic('admin', 'admin-pass'));
  expect((await admin.get(`${world.collection}/objects/`)).text).toBe(world.served);
  expect((await admin.get('/management/feeds')).body.feeds).toMatchObject([
    { status: 'paused', credentials: ['token'] },
  ]);
  const added = tools(3);
  await admin.add(world.collection, added);
  const polled = await admin.walk(`${world.collection}/objects/?added_after=2999-01-01T00:00:00.000007Z`);
  expect(idsOf(polled)).toEqual(idsOf(added));
  expect(tool.calls()).toEqual([]);
});
