import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gunzipSync, gzipSync } from 'node:zlib';
import { bytesOf, packEntry, TAR_END, unpack } from '../../runtimes/backup/tar.ts';
import { scratchFolder } from '../support/paths.ts';

export type Entries = [name: string, content: Buffer][];

export function saved(bytes: Uint8Array | string) {
  const file = join(scratchFolder(), 'backup.tar.gz');
  writeFileSync(file, bytes);
  return file;
}

export async function entriesOf(file: string): Promise<Entries> {
  const entries: Entries = [];
  for await (const { name, content } of unpack(Readable.from([gunzipSync(readFileSync(file))])))
    entries.push([name, await bytesOf(content)]);
  return entries;
}

export async function packed(entries: Entries) {
  const blocks = entries.map(([name, bytes]) =>
    bytesOf(packEntry({ name, size: bytes.length, content: [bytes] })),
  );
  return gzipSync(Buffer.concat([...(await Promise.all(blocks)), TAR_END]));
}

/** With checksums that fit, so that only the other checks can refuse it. */
export function sealed(entries: Entries) {
  const summed = entries.filter(([name]) => name !== 'SHA256SUMS');
  const sums = summed.map(
    ([name, bytes]) => `${createHash('sha256').update(bytes).digest('hex')}  ${name}\n`,
  );
  return packed([...summed, ['SHA256SUMS', Buffer.from(sums.join(''))]]);
}

export function edited(entries: Entries, prefix: string, edit: (text: string) => string): Entries {
  return entries.map(([name, bytes]) => [
    name,
    name.startsWith(prefix) ? Buffer.from(edit(bytes.toString())) : bytes,
  ]);
}
