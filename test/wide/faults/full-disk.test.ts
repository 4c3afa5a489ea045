import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MIN_FREE_BYTES } from '../../../runtimes/system/room.ts';
import { flagsOf } from '../../backup/stored.ts';
import { copyEmptyDatabase } from '../../support/databases.ts';
import { startPostgres } from '../../support/postgres-process.ts';
import { runProgram, scratchFolder, startServer } from '../../support/server.ts';
import { canMount, smallDisk } from '../../support/small-disk.ts';
import { expectRefusal, keyClient, newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';
import { basic, clientOf, stix } from '../../taxii/client.ts';

const DATABASE_FULL = /^The database's disk is full/;
const noise = (bytes: number) => randomBytes(bytes / 2).toString('hex');

async function readiness({ url }) {
  const ask = async (path) => (await (await fetch(url + path)).json()).error ?? 'ready';
  return [await ask('/api/v1/ready'), await ask('/management/ready')];
}

async function start(options) {
  const server = await startServer(options);
  onTestFinished(() => server.kill());
  const owner = await setUpOwner(server);
  const { path } = await newPentest(owner);
  await owner.post(`${path}/files/upload`, uploadForm(noise(300_000), 'before.txt'));
  return { server, owner, path };
}

async function expectBackup(server, under) {
  const file = join(scratchFolder(), 'backup.tar.gz');
  const { stdout, stderr } = await runProgram(['backup', file, ...flagsOf(server)], { under });
  expect(stdout, stderr).toMatch(/^Saved \d+ rows and 1 file/);
  expect(readdirSync(dirname(file))).toEqual(['backup.tar.gz']);
}

describe.runIf(canMount)('a full disk', () => {
  test('under the embedded database refuses writes, and lets reads and backups go on', async () => {
    const disk = await smallDisk(160);
    const { under } = disk;
    await copyEmptyDatabase(disk.fromOutside);
    const { server, owner, path } = await start({ embedded: true, dataDir: disk.folder, under });
    const [, password] = /TAXII password: (\S+)/.exec(server.output());
    const admin = clientOf(server, basic('admin', password));
    const key = await keyClient(server, owner);

    // The body's temporary file, and then the stored copy, would take the room that is kept for the log.
    for (const [spareMib, whose] of [
      [12, 'file store'],
      [4, 'server'],
    ] as const) {
      disk.fill(MIN_FREE_BYTES + spareMib * 2 ** 20);
      const upload = owner.send('POST', `${path}/files/upload`, uploadForm(noise(8_000_000), 'large.txt'));
      await expectRefusal(upload, 507, new RegExp(`^The ${whose}'s disk is full`));
      expect(await readiness(server)).toEqual(['ready', 'ready']);
    }

    disk.fill();
    await expectRefusal(owner.send('POST', `${path}/findings`, { title: 'Late' }), 507, DATABASE_FULL);
    const posted = await admin.add('/taxii2/default/collections/intel', [stix()]);
    expect([posted.status, posted.text]).toEqual([507, expect.stringContaining('disk is full')]);
    await expect.poll(() => readiness(server)).toEqual(Array(2).fill(expect.stringMatching(/disk is full/)));
    expect((await key.get(`${path}/findings`)).total).toBe(0);
    await expectBackup(server, under);

    disk.makeRoom();
    await expect.poll(() => readiness(server)).toEqual(['ready', 'ready']);
    await owner.post(`${path}/findings`, { title: 'In time' });

    await server.kill();
    disk.fill();
    await expectBackup(server, under);
  });

  test('under PostgreSQL does the same', async () => {
    const disk = await smallDisk(160);
    const postgres = await startPostgres(disk);
    onTestFinished(postgres.stop);
    const { server, owner, path } = await start({ databaseUrl: postgres.urlFor() });
    const key = await keyClient(server, owner);

    disk.fill();
    await expect.poll(() => readiness(server)).toEqual(Array(2).fill("The database's disk is full"));
    await expectRefusal(owner.send('POST', `${path}/findings`, { title: 'Late' }), 507, DATABASE_FULL);
    expect((await key.get(`${path}/findings`)).total).toBe(0);
    await expectBackup(server, []);

    disk.makeRoom();
    await expect.poll(() => readiness(server)).toEqual(['ready', 'ready']);
    await owner.post(`${path}/findings`, { title: 'In time' });
  });

  test('under the files alone, or under the backup, is the one that is named', async () => {
    const disk = await smallDisk(40);
    const { under } = disk;
    const postgres = await startPostgres();
    onTestFinished(postgres.stop);
    const { server, owner, path } = await start({
      databaseUrl: postgres.urlFor(),
      dataDir: disk.folder,
      under,
    });

    disk.fill();
    const upload = owner.send('POST', `${path}/files/upload`, uploadForm('late', 'late.txt'));
    await expectRefusal(upload, 507, /^The (file store|server)'s disk is full/);
    await expectRefusal(owner.send('GET', `${path}/export`), 507, /^The server's disk is full/);
    await expect.poll(() => readiness(server)).toEqual(["The file store's disk is full", 'ready']);
    await expectBackup(server, under);

    const refused = await runProgram(['backup', join(disk.folder, 'b.tar.gz'), ...flagsOf(server)], {
      under,
    });
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/is full|no space left/) });
    expect(readdirSync(disk.fromOutside).filter((name) => /draft|tar/.test(name))).toEqual([]);
  });
});
