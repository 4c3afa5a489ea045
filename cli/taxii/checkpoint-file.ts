import { createHash } from 'node:crypto';
import { open, readFile, realpath, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf, unlessMissing } from '../../lib/core/errors.ts';
import { asObject, isJsonObject } from '../../lib/formats/json/object.ts';
import type { Checkpoint } from '../../lib/upstream/source.ts';
import { explainFile } from '../terminal/failure.ts';
import { replaceFile } from '../terminal/files.ts';

/** What Windows and some file systems answer when they cannot sync a file or a folder. */
const CANNOT_SYNC = ['EINVAL', 'ENOTSUP', 'EPERM', 'EACCES', 'EISDIR', 'EBADF'];

/** The URL may hold a key, so it is not written down. */
const digestOf = (url: string): string => createHash('sha256').update(url).digest('hex');

/** A file that is not there yet means the start. */
export async function readCheckpoint(file: string, url: string): Promise<Checkpoint> {
  const text = await readFile(file, 'utf8').catch(unlessMissing).catch(explainFile('read', file));
  if (!text) return {};
  let saved: unknown;
  try {
    saved = JSON.parse(text);
  } catch {}
  const { source, checkpoint } = asObject(saved);
  if (!isJsonObject(checkpoint)) throw new Error(`${file} is not a checkpoint of pull`);
  if (source === digestOf(url)) return checkpoint;
  throw new Error(
    `${file} is the checkpoint of another collection or other filters; name another file, or delete it`,
  );
}

/** Makes a file that has just been replaced survive a power cut. */
export async function syncFile(file: string): Promise<void> {
  if (!(await stat(file)).isFile()) return;
  for (const path of [file, dirname(await realpath(file))]) {
    await open(path, 'r')
      .then((handle) => handle.sync().finally(() => handle.close()))
      .catch((error) => CANNOT_SYNC.includes(codeOf(error)) || explainFile('write', file)(error));
  }
}

export async function writeCheckpoint(file: string, url: string, checkpoint: Checkpoint): Promise<void> {
  async function* content(): AsyncGenerator<Uint8Array> {
    yield new TextEncoder().encode(`${JSON.stringify({ source: digestOf(url), checkpoint })}\n`);
  }
  await replaceFile(file, content(), {});
}
