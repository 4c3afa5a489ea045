import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { requestBackup } from '../../runtimes/commands/backup-route.ts';
import { reachRunningServer } from '../../runtimes/listening/operator-socket.ts';
import { withPostgres } from '../support/databases.ts';
import { hasPostgres } from '../support/own-postgres.ts';
import { runProgram, scratchFolder, startServer, useServer } from '../support/server.ts';
import { newPentest, setUpOwner, uploadForm } from '../support/tracker.ts';
import { entriesOf } from './archives.ts';
import { backUp, emptyPlace, filesOf, flagsOf, query, restore } from './stored.ts';

const server = useServer({ args: ['--only', 'tracker'] });

test('a backup under writes and deletions is of one moment, with all its files', async () => {
  const owner = await setUpOwner(server);
  const { path } = await newPentest(owner);
  let busy = true;
  let rounds = 0;
  async function churn(name: string) {
    while (busy) {
      const { id } = await owner.post(`${path}/findings`, { title: name });
      await owner.post(`/findings/${id}/attachments`, uploadForm(name, 'proof.txt'));
      await owner.put(`${path}/files/write`, { path: name, content: `round ${rounds}` });
      if (++rounds % 3 > 0) await owner.delete(`/findings/${id}`);
    }
  }
  const writers = Promise.all(['a', 'b', 'c'].map(churn));
  await expect.poll(() => rounds).toBeGreaterThan(9);
  const before = rounds;
  const file = await backUp(server).finally(() => {
    busy = false;
  });
  await writers;
  expect(rounds).toBeGreaterThan(before + 3);

  const copy = await emptyPlace();
  await restore(file, copy);
  const [counts] = await query(
    copy,
    `select (select count(*) from tracker_attachments) + (select count(file_key) from tracker_files) as files,
      (select count(*) from tracker_findings) as findings`,
  );
  expect(filesOf(copy)).toHaveLength(counts.files);
  expect(counts.findings).toBeGreaterThan(2);
});

test('a stalled reader holds up no request, and still gets the files that were deleted meanwhile', async () => {
  const embedded = await startServer({ embedded: true, args: ['--only', 'tracker'] });
  onTestFinished(embedded.stop);
  const owner = await setUpOwner(embedded);
  const [doomed, other] = [await newPentest(owner), await newPentest(owner)];
  // Far more than the socket's buffers hold, so that the last files are unread when they are deleted.
  const contents = Array.from({ length: 4 }, () => randomBytes(6_000_000));
  for (const [at, content] of contents.entries())
    await owner.post(`${doomed.path}/files/upload`, uploadForm(content, `${at}.bin`));

  for (const { path } of [doomed, other]) await owner.patch(path, { status: 'archived' });

  const chunks = [];
  for await (const chunk of await requestBackup(
    await reachRunningServer(embedded.dataDir),
    false,
    scratchFolder(),
  )) {
    // The gzip header alone does not show that the rows have been read.
    if (chunks.push(chunk) !== 3) continue;
    await owner.delete(doomed.path);
    expect(filesOf(embedded)).toHaveLength(4);
  }
  const file = join(scratchFolder(), 'backup.tar.gz');
  writeFileSync(file, Buffer.concat(chunks));
  const stored = (await entriesOf(file)).filter(([name]) => name.startsWith('files/'));
  expect(contents.map((content) => stored.some(([, bytes]) => bytes.equals(content)))).toEqual(
    Array(4).fill(true),
  );

  await owner.delete(other.path);
  expect(filesOf(embedded)).toEqual([]);
});

test.runIf(hasPostgres)('a table that is rewritten while a backup waits for it is saved whole', async () => {
  const place = await emptyPlace();
  await runProgram(['migrate', ...flagsOf(place)]);
  await query(place, `insert into tracker_orgs (name, slug) values ('Old', 'old')`);
  const waits = `select from pg_locks where not granted and relation = 'tracker_orgs'::regclass`;
  const { backup } = await withPostgres(place.databaseUrl, (db) =>
    db.begin(async (sql) => {
      await sql`lock table tracker_orgs`;
      const backup = backUp(place);
      await expect.poll(async () => (await sql.unsafe(waits)).length).toBe(1);
      // A snapshot from before this would find the table empty.
      await sql`alter table tracker_orgs alter name type text using name || ' and new'`;
      return { backup };
    }),
  );
  const rows = (await entriesOf(await backup)).filter(([name]) => name.startsWith('rows/tracker_orgs.'));
  expect(rows.map(([, lines]) => String(lines))).toEqual([expect.stringContaining('"Old and new"')]);
});
