import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { claimFileStore, maintain, migrate, takeOverFileStore } from '../../lib/index.ts';
import { DiskFiles } from '../../runtimes/adapters/disk-files.ts';
import { backUp, filesOf, flagsOf } from '../backup/stored.ts';
import { queryPostgres, withPostgres } from '../support/databases.ts';
import { startFaultyBucket } from '../support/faulty-bucket.ts';
import { databaseWith, hasPostgres } from '../support/own-postgres.ts';
import { runProgram, scratchFolder, startServer } from '../support/server.ts';
import { newPentest, setUpOwner, signIn, uploadForm } from '../support/tracker.ts';

const markIn = (dataDir) => join(dataDir, 'files/parapet-owner.json');
const serve = (place, env = {}) => runProgram(['serve', '--port', '0', ...flagsOf(place)], { env });

async function started(options) {
  const server = await startServer(options);
  onTestFinished(server.stop);
  return server;
}

async function expectRefused(running, cause: RegExp) {
  const { code, stdout, stderr } = await running;
  expect(stderr.trim().split('\n').at(-1)).toMatch(cause);
  expect([code, stdout]).toEqual([1, '']);
}

describe.runIf(hasPostgres)('on PostgreSQL', () => {
  async function withOneFile() {
    const place = { dataDir: scratchFolder(), databaseUrl: await databaseWith() };
    const server = await started(place);
    const owner = await setUpOwner(server);
    const { path } = await newPentest(owner);
    await owner.post(`${path}/files/upload`, uploadForm('proof', 'a.txt'));
    return { place, server, owner, path };
  }

  test('a store without a mark goes to the database whose files it holds, and not to a copy after that', async () => {
    const { place, server, path } = await withOneFile();
    await server.kill('SIGTERM');
    rmSync(markIn(place.dataDir));
    await queryPostgres(place.databaseUrl, 'drop table parapet_identity');
    const stranger = { ...place, databaseUrl: await databaseWith() };
    await expectRefused(serve(stranger), /holds files that this database does not know.*claim-store/);
    await server.restart();
    await server.kill('SIGTERM');
    await expectRefused(serve(stranger), /belongs to another database \("\w+"\)\. .*its own --data-dir/);
    const saving = runProgram(['backup', join(scratchFolder(), 'b.tar.gz'), ...flagsOf(stranger)]);
    await expectRefused(saving, /belongs to another database/);
    const mark = readFileSync(markIn(place.dataDir), 'utf8');
    await expectRefused(
      runProgram(['claim-store', ...flagsOf(stranger)]),
      /does not know the files.*--force/,
    );
    expect(readFileSync(markIn(place.dataDir), 'utf8')).toBe(mark);

    const copy = { ...place, databaseUrl: await databaseWith() };
    const [from, to] = [place, copy].map(({ databaseUrl }) => new URL(databaseUrl).pathname.slice(1));
    for (const text of [`drop database ${to}`, `create database ${to} template ${from}`])
      await queryPostgres(process.env.TEST_DATABASE_URL, text);
    await expectRefused(serve(copy), /of which this one is a copy/);

    expect((await runProgram(['claim-store', ...flagsOf(copy)])).stdout).toContain('now belong to');
    const owner = await signIn(await started(copy), 'olive');
    expect(`${(await owner.send('GET', `${path}/files/download?path=a.txt`)).bytes}`).toBe('proof');
    await expectRefused(serve(place), /belongs to another database/);
    expect((await runProgram(['claim-store', '--force', ...flagsOf(stranger)])).code).toBe(0);
  });

  test("a restore takes the original's store only when told to, and the original then deletes nothing", async () => {
    const { place, server, owner, path } = await withOneFile();
    const copy = { ...place, databaseUrl: await databaseWith() };
    const restore = ['restore', await backUp(place), ...flagsOf(copy)];
    const mark = readFileSync(markIn(place.dataDir), 'utf8');
    await expectRefused(runProgram(restore), /belongs to another database.*add --claim-store/);
    expect(readFileSync(markIn(place.dataDir), 'utf8')).toBe(mark);

    expect((await runProgram([...restore, '--claim-store'])).code).toBe(0);
    await owner.delete(`${path}/files?path=a.txt`);
    await server.program.waitFor(/could not remove unused files yet.*belongs to another database/);
    await owner.patch(path, { status: 'archived' });
    await owner.delete(path);
    const waitingFor = async () => (await owner.get('/destructions')).items[0].waiting_for ?? '';
    await expect.poll(waitingFor, { timeout: 40_000, interval: 250 }).toMatch(/another database has claimed/);
    expect(filesOf(place)).toHaveLength(1);
    await started(copy);
  });

  const claim = (url, files) => withPostgres(url, (db) => claimFileStore({ db, files }));

  test('of several that claim at once, one database wins with all its servers', async () => {
    const dataDir = scratchFolder();
    const files = new DiskFiles(join(dataDir, 'files'));
    const urls = [await databaseWith(), await databaseWith()];
    const claims = await Promise.allSettled([...urls, ...urls].map((url) => claim(url, files)));
    expect(claims.map(({ status }) => status[0]).join('')).toMatch(/^(frfr|rfrf)$/);

    writeFileSync(markIn(dataDir), '{');
    await expect(claim(urls[0], files)).rejects.toThrow('is damaged');
    await withPostgres(urls[0], (db) => takeOverFileStore({ db, files }));
    await claim(urls[0], files);
  });

  test("a host's own store is swept without a mark, past a file that it will not delete", async () => {
    const contents = new Map(['a', 'stuck', 'z'].map((key) => [key, new Blob([key])]));
    const tried: string[] = [];
    const files = {
      put: async (key, content) => void contents.set(key, await new Response(content).blob()),
      get: async (key) => contents.get(key)?.stream(),
      async delete(key) {
        tried.push(key);
        if (key === 'stuck') throw new Error('it is stuck');
        contents.delete(key);
      },
    };
    const url = await databaseWith();
    await withPostgres(url, async (db) => {
      await migrate(db);
      await db`insert into tracker_loose_files select unnest(${[...contents.keys()]}::text[]), now()`;
      await expect(maintain({ db, files })).rejects.toThrow('it is stuck');
      await maintain({ db, files });
      expect(tried.sort()).toEqual(['a', 'stuck', 'z']);
      expect([...(await db`select key from tracker_loose_files`)]).toEqual([{ key: 'stuck' }]);
    });
    expect([...contents.keys()]).toEqual(['stuck']);
    await claim(url, files);
    await expect(claim(await databaseWith(), files)).rejects.toThrow('belongs to another database');
  });
});

test('a copy of a data directory starts with its own files, but not on the same bucket', async () => {
  const bucket = await startFaultyBucket();
  onTestFinished(() => bucket.stop());
  const env = Object.fromEntries(
    Object.entries(bucket.settings.s3).map(([key, value]) => [`SVC_TAXII_S3_${key.toUpperCase()}`, value]),
  );
  const [original, copy] = [scratchFolder(), scratchFolder()].map((dataDir) => ({ dataDir, embedded: true }));
  await (await startServer(original)).stop();
  bucket.objects.set('/files/parapet-owner.json', readFileSync(markIn(original.dataDir)));
  await (await startServer({ ...original, env })).stop();
  for (const part of ['database', 'files'])
    cpSync(join(original.dataDir, part), join(copy.dataDir, part), { recursive: true });
  await (await startServer(copy)).stop();

  bucket.requests.length = 0;
  bucket.fail('GET', 'refuse');
  await expectRefused(serve(copy, env), /cannot read from the S3 store.*503 SlowDown/);
  bucket.mend();
  await expectRefused(serve(copy, env), /of which this one is a copy.*its own s3.bucket or s3.prefix/);
  expect(new Set(bucket.requests)).toEqual(new Set(['GET']));
});
