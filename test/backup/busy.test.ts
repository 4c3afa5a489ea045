import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { requestBackup } from '../../runtimes/commands/backup-route.ts';
import { reachRunningServer } from '../../runtimes/listening/operator-socket.ts';
import { scratchFolder, startServer, useServer } from '../support/server.ts';
import { newPentest, setUpOwner, uploadForm } from '../support/tracker.ts';
import { entriesOf } from './archives.ts';
import { backUp, emptyPlace, filesOf, query, restore } from './stored.ts';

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
  for await (const chunk of await requestBackup(await reachRunningServer(embedded.dataDir), false)) {
    // The gzip header alone does not show that the rows have been read.
    if (chunks.push(chunk) === 3) await owner.delete(doomed.path);
  }
  const file = join(scratchFolder(), 'backup.tar.gz');
  writeFileSync(file, Buffer.concat(chunks));
  const stored = (await entriesOf(file)).filter(([name]) => name.startsWith('files/'));
  expect(contents.map((content) => stored.some(([, bytes]) => bytes.equals(content)))).toEqual(
    Array(4).fill(true),
  );

  expect(filesOf(embedded)).toHaveLength(4);
  await owner.delete(other.path);
  expect(filesOf(embedded)).toEqual([]);
});
