import { FILES, MANIFEST, MISSING, partName } from '../../../archive/layout.ts';
import { type ArchiveEntry, buffered, entryText, packArchive, textEntry } from '../../../archive/tar.ts';
import { quote, Refusal } from '../../../core/refusal.ts';
import type { TempFile } from '../../../platform/archive-host.ts';
import type { Db } from '../../../platform/db.ts';
import type { FileStore } from '../../../platform/file-store.ts';
import { FileHold } from '../../files/lifecycle.ts';
import { type Archives, README, readmeOf } from '../format.ts';
import { type KeepRows, type NamedFile, takeSnapshot } from './snapshot.ts';
import type { Spool } from './spool.ts';

const RENEW_HOLD_MS = 60_000;

export interface ExportSource {
  db: Db;
  files: FileStore;
  archives: Archives;
  orgId: number;
  pentestId: number;
  allowMissingFiles: boolean;
  /** Called once the rows have been read, and before any byte is written. */
  onRead(): Promise<void>;
}

/** The first entries, and lists of the files that follow them. Both are read back from disk. */
async function readRows(source: ExportSource, temp: TempFile): Promise<[ArchiveEntry[], ArchiveEntry[]]> {
  const parts: ArchiveEntry[] = [];
  const fileLists: ArchiveEntry[] = [];
  const keep: KeepRows = async (table, rows, files) => {
    const name = partName(table, parts.length + 1);
    parts.push(await buffered(temp, textEntry(name, rows.map((row) => `${JSON.stringify(row)}\n`).join(''))));
    if (files.length > 0) fileLists.push(await buffered(temp, textEntry(name, JSON.stringify(files))));
  };
  const manifest = await takeSnapshot(source.db, source.orgId, source.pentestId, keep);
  const opening = [
    textEntry(MANIFEST, `${JSON.stringify(manifest, null, 2)}\n`),
    textEntry(README, readmeOf(manifest)),
  ];
  return [[...opening, ...parts], fileLists];
}

async function fileEntry(
  source: ExportSource,
  temp: TempFile,
  { path, key }: NamedFile,
): Promise<ArchiveEntry> {
  const content = await source.files.get(key);
  if (!content && source.allowMissingFiles) return textEntry(MISSING + path.slice(FILES.length), '');
  if (!content)
    throw new Refusal(
      'conflict',
      `The file store has lost ${quote(path)}. To export the rest, give allow_missing_files`,
    );
  // Buffered because a tar header states the size, which the store does not tell.
  await temp.clear();
  return buffered(temp, { name: path, content });
}

async function pack(source: ExportSource, rows: TempFile, oneFile: TempFile, spool: Spool): Promise<void> {
  const [first, fileLists] = await readRows(source, rows);
  await source.onRead();
  let failure: unknown;
  async function* entries(): AsyncGenerator<ArchiveEntry> {
    try {
      yield* first;
      for (const list of fileLists) {
        for (const file of JSON.parse(await entryText(list, Infinity)) as NamedFile[]) {
          if (spool.isClosed) return;
          yield await fileEntry(source, oneFile, file);
        }
      }
    } catch (error) {
      failure = error;
      throw error instanceof Refusal
        ? error
        : new Error('the server failed while writing it, and its log says why');
    }
  }
  await spool.write(packArchive(source.archives, entries(), source.archives.openTempFile));
  if (failure) throw failure;
}

/** Writes at the server's own pace, so that no reader keeps the database busy or deleted files in the store. */
export async function writeExport(source: ExportSource, spool: Spool): Promise<void> {
  const hold = new FileHold(source.db);
  // If the hold lapses, the worst that follows is a missing file, which is reported.
  const renewal = setInterval(() => hold.renew().catch(() => {}), RENEW_HOLD_MS);
  let rows: TempFile | undefined;
  let oneFile: TempFile | undefined;
  try {
    rows = await source.archives.openTempFile();
    oneFile = await source.archives.openTempFile();
    await hold.renew();
    await pack(source, rows, oneFile, spool);
  } finally {
    clearInterval(renewal);
    await Promise.allSettled([hold.release(), rows?.close(), oneFile?.close()]);
  }
}
