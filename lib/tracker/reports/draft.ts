import { Semaphore } from '../../core/semaphore.ts';
import { requireCaller } from '../../core/time-slices.ts';
import { weightOf } from '../../core/value-slices.ts';
import { EvidenceReader } from './content/evidence.ts';
import { type ReportCall, type ReportContent, readContent } from './content/read.ts';
import type { Pictures } from './document.ts';
import { htmlStream } from './html/stream.ts';
import { offload, type TaskCall, type WordCopy } from './tasks.ts';
import { loadTemplate } from './templates/choice.ts';
import { type ZipFile, zipParts } from './word/archive.ts';
import type { TemplateFile } from './word/template-file.ts';
import { withoutWebp } from './word/without-webp.ts';

/** About 20,000 locations, or 10 MiB of text. */
const LARGE_WEIGHT = 180_000;

/** Laying a large report out takes many times the memory of its content, so they go one at a time. */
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
  const evidence = new EvidenceReader(call.host.files);
  const content = await readContent(call, evidence, version);
  const template = await loadTemplate(call);
  const draft = { content, pictures: evidence.pictures, template };
  if (weightOf(content, LARGE_WEIGHT) <= LARGE_WEIGHT) return work(draft);
  const turns = largeDrafts.get(call.host) ?? new Semaphore(1);
  largeDrafts.set(call.host, turns);
  return turns.take(() => {
    requireCaller(call.request.signal);
    return work(draft);
  });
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
