import { Content } from '../../../core/content.ts';
import { Refusal } from '../../../core/refusal.ts';
import type { Db } from '../../../platform/db.ts';
import type { FileStore } from '../../../platform/file-store.ts';
import { formatName, readReport } from '../read/formats.ts';
import { unpack } from '../read/unpacking.ts';
import type { ScannerReport } from '../scanner-report.ts';

/** A file stored before rows recorded which import brought them: an import's original, or the output of a scan. */
export interface EarlierFile {
  /** Null for a scan's output. */
  import_id: number | null;
  source: string;
  at: string;
  report: ScannerReport;
}

export interface EarlierFiles {
  /** Undefined if its original cannot be read. */
  own: EarlierFile | undefined;
  /** Oldest first. */
  others: EarlierFile[];
  unreadable: number;
}

async function reportIn(files: FileStore, key: string, source: string): Promise<ScannerReport | undefined> {
  if (source === 'nmap_text') return { hosts: [], warnings: [] };
  const content = await files.get(key);
  if (!content) return undefined;
  try {
    const bytes = new Uint8Array(await new Response(content).arrayBuffer());
    // It was within the limit that held when it was imported.
    const unpacked = await unpack(Content.of(bytes), { bytes: 2 ** 31 });
    return (await readReport(unpacked, formatName.parse(source))).report;
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** Reads the engagement's earlier files, if this import is one of them. No transaction may be open. */
export async function readEarlierFiles(
  db: Db,
  files: FileStore,
  pentestId: number,
  importId: number,
): Promise<EarlierFiles | undefined> {
  const [untraced] = await db`select from tracker_imports where id = ${importId} and not traced`;
  if (!untraced) return undefined;
  const kept = await db<(Omit<EarlierFile, 'report'> & { file_key: string; target: string | null })[]>`
    select id as import_id, format as source, created_at as at, file_key, null as target
    from tracker_imports where pentest_id = ${pentestId} and not traced
    union all
    select null, result ->> 'format', finished_at, file_key, target
    from tracker_scan_tasks t join tracker_scan_outputs o on o.task_id = t.id
    where pentest_id = ${pentestId} and result is not null and finished_at is not null
      and not exists (select from tracker_imports where task_id = t.id)
    order by at`;
  const read: EarlierFile[] = [];
  for (const { file_key, target, ...file } of kept) {
    const report = await reportIn(files, file_key, file.source);
    // The tool was given only addresses, and its ports were stored under the task's name too.
    if (target && /^[^:/]*[a-z][^:/]*$/.test(target))
      for (const host of report?.hosts ?? []) host.targetNames = [target];
    if (report) read.push({ ...file, report });
  }
  return {
    own: read.find((file) => file.import_id === importId),
    others: read.filter((file) => file.import_id !== importId),
    unreadable: kept.length - read.length,
  };
}
