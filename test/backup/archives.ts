import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { packTar, unpackTar } from 'modern-tar';
import { scratchFolder } from '../support/paths.ts';

export type Entries = [name: string, content: Buffer][];

export function saved(bytes: Uint8Array | string) {
  const file = join(scratchFolder(), 'backup.tar.gz');
  writeFileSync(file, bytes);
  return file;
}

export async function entriesOf(file: string): Promise<Entries> {
  const entries = await unpackTar(gunzipSync(readFileSync(file)), { strict: true });
  return entries.map(({ header, data }) => [header.name, Buffer.from(data)]);
}

export function tarOf(entries: Entries) {
  return packTar(entries.map(([name, body]) => ({ header: { name, size: body.length }, body })));
}

export async function packed(entries: Entries) {
  return gzipSync(await tarOf(entries));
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
