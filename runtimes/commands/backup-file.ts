import { link, lstat, open, rename } from 'node:fs/promises';
import { dirname } from 'node:path';
import process from 'node:process';
import { type Contents, verifyArchive } from '../../lib/backup/verify-archive.ts';
import { unlessMissing } from '../../lib/core/errors.ts';
import { archiveFile, archiveHost } from '../adapters/archive-host.ts';
import { syncFolder, withSyncedDraft } from '../system/durable.ts';

export async function requireFreeName(path: string, replace: boolean): Promise<void> {
  const present = await lstat(path).catch(unlessMissing);
  if (present && !present.isFile()) throw new Error('it exists and is not a plain file');
  if (present && !replace) throw new Error('it exists. Choose another name, or give --force to replace it');
}

/** Ends with an error on a signal or when the database is lost, so that the draft is removed. */
async function* untilStopped(
  source: AsyncIterable<Uint8Array>,
  lost?: Promise<never>,
): AsyncGenerator<Uint8Array> {
  let reason: Error | undefined;
  let interrupt = (_reason: Error): void => {};
  const stop = (error: Error): void => {
    reason = error;
    interrupt(error);
  };
  lost?.catch(stop);
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => stop(new Error(`stopped by ${signal}`)));
  const chunks = source[Symbol.asyncIterator]();
  while (!reason) {
    // Not Promise.race, which would keep every chunk for as long as no signal comes.
    const next = await new Promise<IteratorResult<Uint8Array>>((resolve, reject) => {
      interrupt = reject;
      chunks.next().then(resolve, reject);
    });
    if (next.done) return;
    yield next.value;
  }
  throw reason;
}

async function publish(draft: string, path: string, replace: boolean): Promise<void> {
  if (replace) return rename(draft, path);
  // A hard link never replaces an existing file, but some file systems do not support links.
  await link(draft, path).catch(() => requireFreeName(path, false).then(() => rename(draft, path)));
}

/** Writes an archive beside `path`, reads it back, and only then gives it its name. */
export async function saveArchive(
  path: string,
  archive: AsyncIterable<Uint8Array>,
  { replace, lost }: { replace: boolean; lost?: Promise<never> },
): Promise<Contents> {
  let contents!: Contents;
  await withSyncedDraft(dirname(path), untilStopped(archive, lost), async (draft) => {
    const written = await open(draft, 'r');
    contents = await verifyArchive(archiveHost, archiveFile(written)).finally(() => written.close());
    await publish(draft, path, replace);
  });
  await syncFolder(dirname(path));
  return contents;
}
