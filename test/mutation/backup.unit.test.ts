import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { MANIFEST, partName } from '../../lib/archive/layout.ts';
import { CHECKSUMS } from '../../lib/archive/tar.ts';
import { FORMAT } from '../../lib/backup/format.ts';
import { verifyArchive } from '../../lib/backup/verify-archive.ts';
import { archiveHost } from '../../runtimes/adapters/archive-host.ts';
import { tarOf } from '../backup/archives.ts';
import { mutateFile, mutateText } from './mutate.ts';
import { INSTANT } from './seeds.ts';
import { runTrials } from './trials.ts';

const columns = [
  { name: 'id', type: 'integer', sequence: { last_value: '2', is_called: true } },
  { name: 'file_key', type: 'text' },
];
const manifest = {
  ...{ format: FORMAT, format_version: 1, parapet_version: '0.1.0', created_at: INSTANT },
  ...{ schemas: { tracker: 1 }, tables: [{ name: 'tracker_files', rows: 2, columns }] },
};
const ENTRIES = [
  [MANIFEST, JSON.stringify(manifest)],
  [partName('tracker_files', 1), '["1","key"]\n["2",null]\n'],
  ['files/key', 'content'],
];

/** With checksums that match, so that a change gets past them. */
async function summedTar(entries) {
  const sums = entries.map(([name, text]) => `${createHash('sha256').update(text).digest('hex')}  ${name}\n`);
  const all = [...entries, [CHECKSUMS, sums.join('')]];
  return Buffer.from(await tarOf(all.map(([name, text]) => [name, Buffer.from(text)])));
}

/** Gives what was accepted, and throws whatever is not a reason in the reader's own words. */
async function verify(bytes) {
  try {
    return await verifyArchive(archiveHost, new Blob([bytes]));
  } catch (error) {
    if (
      !/^it is /.test(error.message) ||
      /Cannot read prop|Cannot convert|is not a function|out of range/.test(error.message)
    )
      throw error;
    return undefined;
  }
}

test('an archive with a mutated entry is read or refused', async () => {
  function make(random) {
    const at = random.below(ENTRIES.length);
    const [name, text] = ENTRIES[at];
    if (random.oneIn(5)) return ENTRIES.with(at, [mutateText(random, name).slice(0, 33), text]);
    return ENTRIES.with(at, [name, mutateFile(random, at === 0 ? manifest : text).toString()]);
  }
  const attempt = async (entries) => verify(gzipSync(await summedTar(entries)));
  expect(await runTrials('backup entries', 100, make, attempt)).toBeGreaterThan(0);
});

test('an archive with mutated bytes is refused, unless it still holds the same', async () => {
  const tar = await summedTar(ENTRIES);
  const make = (random) =>
    random.oneIn(3) ? mutateFile(random, gzipSync(tar)) : gzipSync(mutateFile(random, tar));
  await runTrials('backup bytes', 100, make, async (bytes) => {
    const contents = await verify(bytes);
    if (contents) expect(contents).toEqual({ manifest, rows: 2, files: 1, missingFiles: 0 });
    return contents;
  });
});
