import { bytesToHex } from '@noble/hashes/utils.js';
import { FILES, MANIFEST, MISSING, ROWS } from '../../../archive/layout.ts';
import {
  type ArchiveEntry,
  type ArchiveFile,
  CHECKSUMS,
  entryText,
  UnusableArchive,
} from '../../../archive/tar.ts';
import { causeOfDamage, checkedEntries, startsAsGzip, tooNew } from '../../../archive/verify.ts';
import type { Settings } from '../../../config/settings.ts';
import { quote, Refusal, type SizeLimit, tooLarge } from '../../../core/refusal.ts';
import { webStreamOf } from '../../../core/streams.ts';
import { parseJson } from '../../../formats/json/bounds.ts';
import { isJsonObject } from '../../../formats/json/object.ts';
import type { ArchiveHost } from '../../../platform/archive-host.ts';
import { FORMAT, FORMAT_VERSION, type Manifest, manifestSchema, README } from '../format.ts';
import { Contents } from './contents.ts';
import { readPart, wrongArchive } from './rows.ts';

const MAX_MANIFEST_BYTES = 1024 * 1024;
const NOT_AN_EXPORT =
  'it is not an engagement as Parapet exports it. Send the .tar.gz file as it was downloaded';

export function sizeLimitOf({ max_archive_bytes }: Settings): SizeLimit {
  return { bytes: max_archive_bytes, setting: 'max_archive_bytes' };
}

async function readManifest(entry: ArchiveEntry, { max_archive_rows }: Settings): Promise<Manifest> {
  if (entry.name !== MANIFEST) throw new UnusableArchive(NOT_AN_EXPORT);
  const stated = parseJson(await entryText(entry, MAX_MANIFEST_BYTES), "The archive's manifest");
  const { format, format_version } = isJsonObject(stated) ? stated : ({} as Record<string, unknown>);
  if (format === 'parapet-backup')
    throw new UnusableArchive('it is the backup of a whole server, which parapet restore loads');
  if (format !== FORMAT) throw new UnusableArchive(NOT_AN_EXPORT);
  if (Number(format_version) > FORMAT_VERSION) throw tooNew('format', Number(format_version), FORMAT_VERSION);
  const { data: manifest, error } = manifestSchema.safeParse(stated);
  if (!manifest) throw new Error(`its manifest is wrong at ${quote(error.issues[0]?.path.join('.') ?? '')}`);
  const rows = Object.values(manifest.tables).reduce((sum, count) => sum + count, 0);
  if (rows > max_archive_rows)
    throw new Refusal(
      'too_large',
      `The archive has ${rows} rows, and the limit is ${max_archive_rows} (max_archive_rows)`,
    );
  return manifest;
}

async function checkFile(host: ArchiveHost, contents: Contents, entry: ArchiveEntry): Promise<void> {
  const isMissing = entry.name.startsWith(MISSING);
  const file = contents.file(isMissing ? FILES + entry.name.slice(MISSING.length) : entry.name);
  if (file.state !== 'named') throw new Error(`it has ${quote(entry.name)} twice`);
  file.state = isMissing ? 'missing' : 'present';
  if (isMissing) return;
  const differs = new Error(`${quote(entry.name)} is not the file that its row describes`);
  if ((file.size ?? entry.size) !== entry.size) throw differs;
  file.size = entry.size;
  if (!file.sha256) return;
  const hash = host.sha256();
  for await (const chunk of entry.content) hash.update(chunk);
  if (bytesToHex(hash.digest()) !== file.sha256) throw differs;
}

/** Counts what is unpacked, since headers and padding are in no entry's size. */
function bounded(host: ArchiveHost, limit: SizeLimit): ArchiveHost {
  async function* gunzip(content: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
    let size = 0;
    for await (const chunk of host.gunzip(content)) {
      size += chunk.length;
      if (size > limit.bytes) throw tooLarge('The archive, unpacked,', limit);
      yield chunk;
    }
  }
  return { ...host, gunzip: (content) => webStreamOf(gunzip(content)) };
}

async function readContents(host: ArchiveHost, archive: ArchiveFile, settings: Settings): Promise<Contents> {
  if (!(await startsAsGzip(archive))) throw new UnusableArchive(NOT_AN_EXPORT);
  const limit = sizeLimitOf(settings);
  let contents: Contents | undefined;
  let [entries, parts] = [0, 0];
  for await (const entry of checkedEntries(bounded(host, limit), archive)) {
    const { name, size } = entry;
    if (size > limit.bytes) throw tooLarge('The archive, unpacked,', limit);
    entries++;
    if (!contents) contents = new Contents(await readManifest(entry, settings));
    else if (name === README && entries === 2) continue;
    else if (name.startsWith(ROWS) && entries === parts + 3) {
      const { table, rows } = await readPart(entry, ++parts);
      contents.add(table, rows);
    } else if (name.startsWith(FILES) || name.startsWith(MISSING)) await checkFile(host, contents, entry);
    else if (name !== CHECKSUMS) throw new Error(`${quote(name)} is out of place`);
  }
  if (!contents) throw new Error('it is cut short');
  contents.requireWhole();
  return contents;
}

/** Reads a whole archive before anything is stored, and refuses it unless it is intact and within the limits. */
export function inspectArchive(
  host: ArchiveHost,
  archive: ArchiveFile,
  settings: Settings,
): Promise<Contents> {
  return readContents(host, archive, settings).catch((error) => {
    if (error instanceof Refusal) throw error;
    throw wrongArchive(
      error instanceof UnusableArchive
        ? error.message
        : `it is damaged or cut short (${causeOfDamage(error)})`,
    );
  });
}
