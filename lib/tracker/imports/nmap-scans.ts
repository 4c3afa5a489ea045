import { Content } from '../../core/content.ts';
import { Refusal, tooLarge } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import type { FileStore } from '../../platform/file-store.ts';
import { contentOf } from '../files/download.ts';
import type { Author } from '../findings/author.ts';
import type { Preparation } from '../operations/definition.ts';
import { found } from '../operations/resources.ts';
import { importColumns, stageOriginal } from './originals.ts';
import { recognisedFormat } from './read/formats.ts';
import { startReading } from './read/reading.ts';
import { reportText } from './read/report-text.ts';
import { unpack } from './read/unpacking.ts';
import type { ReportUpload } from './read/upload.ts';
import type { AttachedNmapScan, KeptImport, NmapScan } from './schemas.ts';
import { type PreparedImport, prepareImport, storeImport } from './service.ts';

/** An nmap scan is a kept import in one of these formats. */
export const NMAP_FORMATS = ['nmap', 'nmap_text'];

/** A larger file can still be downloaded. */
const MAX_RAW_OUTPUT_BYTES = 64 * 1024 * 1024;

const ONLY_KEPT =
  'The output was kept but not imported, because it is not XML. Run nmap with -oX to import it';

/** XML is read as any import is. Other text makes a report with nothing in it. */
export async function prepareNmapScan(
  upload: ReportUpload,
  stageFile: Preparation['stageFile'],
): Promise<PreparedImport> {
  const text = await reportText(upload.unpacked, upload.charset);
  const { window, head, written } = await startReading(text.pieces());
  await window.close();
  const format = [upload.format, recognisedFormat(head)].find((name) => name && name !== 'nmap');
  if (format)
    throw new Refusal('invalid', `This is a ${format} report, not nmap's output; send it to /ingest`);
  if (head.startsWith('<') || (head === '' && written.trim() === ''))
    return prepareImport({ ...upload, format: 'nmap' }, stageFile);
  if (head.startsWith('{'))
    throw new Refusal('invalid', "This is not nmap's output. As JSON, send it in the field content");
  const original = await stageOriginal(upload, 'nmap_text', stageFile);
  return { original, report: { hosts: [], warnings: [ONLY_KEPT] } };
}

export async function attachNmapScan(
  sql: Sql,
  pentestId: number,
  author: Author,
  prepared: PreparedImport,
): Promise<AttachedNmapScan> {
  const { kept, result } = await storeImport(sql, pentestId, author, prepared);
  return { ...kept, occurrences: undefined, ...result, imported: kept.format === 'nmap' };
}

export async function getNmapScan(sql: Sql, files: FileStore, id: number): Promise<NmapScan> {
  const rows = await sql<(KeptImport & { key: string })[]>`
    select ${importColumns(sql)}, file_key as key from tracker_imports
    where id = ${id} and format = any(${NMAP_FORMATS}::text[]) and file_key is not null`;
  const { key, ...scan } = found(rows, 'nmap', id);
  const limit = { bytes: MAX_RAW_OUTPUT_BYTES };
  if (scan.size > limit.bytes)
    throw tooLarge('The raw output, which can be downloaded from the imports,', limit);
  const content = await contentOf(files, { key, name: scan.name ?? `nmap scan ${id}` });
  const bytes = new Uint8Array(await new Response(content).arrayBuffer());
  const text = await reportText(await unpack(Content.of(bytes), limit));
  let raw_output = '';
  for await (const piece of text.pieces()) raw_output += piece.replaceAll('\0', '\uFFFD');
  return { ...scan, raw_output };
}
