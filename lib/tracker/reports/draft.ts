import { Semaphore } from '../../core/semaphore.ts';
import { requireCaller } from '../../core/time-slices.ts';
import { EvidenceReader } from './content/evidence.ts';
import { type ReportCall, type ReportContent, readContent } from './content/read.ts';
import { isLargeReport } from './content/size.ts';
import type { Pictures } from './document.ts';
import { htmlStream } from './html/stream.ts';
import { offload, type TaskCall, type WordCopy } from './tasks.ts';
import { loadTemplate } from './templates/choice.ts';
import { type ZipFile, zipParts } from './word/archive.ts';
import type { TemplateFile } from './word/template-file.ts';
import { withoutWebp } from './word/without-webp.ts';

/** A large report takes hundreds of MiB, so the next is not even read meanwhile. */
const largeDrafts = new WeakMap<ReportCall['host'], Semaphore>();

/** One reading of an engagement, so that its checks and each of its files see the same. */
export interface Draft {
  content: ReportContent;
  pictures: Pictures;
  template: TemplateFile;
}

/** A download's name without its extension. */
export function fileNameOf({ code }: { code: string }): string {
  return `${code}-report`;
}

/** Call it in a turn of the `documents` queue. */
export async function withDraft<Result>(
  call: ReportCall,
  work: (draft: Draft) => Promise<Result>,
  version = '',
): Promise<Result> {
  async function readAndWork(): Promise<Result> {
    requireCaller(call.request.signal);
    const evidence = new EvidenceReader(call.host.files);
    const content = await readContent(call, evidence, version);
    return work({ content, pictures: evidence.pictures, template: await loadTemplate(call) });
  }
  if (!(await isLargeReport(call.sql, call.pentest.id))) return readAndWork();
  const turns = largeDrafts.get(call.host) ?? new Semaphore(1);
  largeDrafts.set(call.host, turns);
  return turns.take(readAndWork);
}

export async function htmlOf(
  call: TaskCall,
  { content, template, pictures }: Draft,
): Promise<{ stream(): ReadableStream<Uint8Array> }> {
  const pieces = await offload(call, 'html', { content, template });
  return { stream: () => htmlStream(pieces, pictures) };
}

/** A file for each of the `copies`. They share the pictures' bytes with the draft. */
export async function wordOf<Copies extends WordCopy[]>(
  call: TaskCall,
  draft: Draft,
  ...copies: Copies
): Promise<{ [At in keyof Copies]: ZipFile }> {
  const { content, template, pictures } = await withoutWebp(call, draft);
  const files: ZipFile[] = [];
  for (const parts of await offload(call, 'word', { content, template, copies }))
    files.push(await zipParts(parts, pictures));
  return files as { [At in keyof Copies]: ZipFile };
}
