// The computations that cannot pause. Each takes and gives plain data, so that another thread can do it.
import { Refusal } from '../../core/refusal.ts';
import { requireCaller } from '../../core/time-slices.ts';
import { plainTextOf } from '../../formats/markdown/plain-text.ts';
import type { Task, Threads } from '../../platform/threads.ts';
import { digestOf } from './checks/digest.ts';
import type { ReportContent } from './content/read.ts';
import { type HtmlPiece, renderHtml } from './html/page.ts';
import { selfContained } from './pdf/self-contained.ts';
import { composeReport } from './sections/compose.ts';
import { analyse } from './text/analysis.ts';
import { compressParts, type PackedPart } from './word/archive.ts';
import { fillTemplate } from './word/fill.ts';
import { checkTemplate, openTemplate, summarizeTemplate, type TemplateFile } from './word/template-file.ts';

interface Printing {
  content: ReportContent;
  template: TemplateFile;
}

/** The Word report as it is downloaded, or as LibreOffice may see it. */
export type WordCopy = 'whole' | 'unlinked';

const tasks = {
  analyse,
  checkTemplate,
  digestOf,
  plainTextOf,
  summarizeTemplate,
  canDecodeWebp: async (bytes: Uint8Array) => (await import('./word/webp-to-png.ts')).canDecodeWebp(bytes),
  webpToPng: async (bytes: Uint8Array) => (await import('./word/webp-to-png.ts')).webpToPng(bytes),

  /** In the standard layout, with the template's words. */
  async html({ content, template }: Printing): Promise<HtmlPiece[]> {
    return renderHtml(composeReport(content, (await openTemplate(template)).words));
  },

  async word({ content, template, copies }: Printing & { copies: WordCopy[] }): Promise<PackedPart[][]> {
    const opened = await openTemplate(template);
    const parts = fillTemplate(opened, content);
    const { file } = opened;
    return copies.map((copy) =>
      compressParts(copy === 'whole' ? parts : selfContained(parts, file.pictures), file),
    );
  },
};

type Tasks = typeof tasks;
type Input<Name extends keyof Tasks> = Parameters<Tasks[Name]>[0];
type Result<Name extends keyof Tasks> = Awaited<ReturnType<Tasks[Name]>>;
type Outcome = { result: unknown } | { refusal: Pick<Refusal, 'code' | 'message'> };

/** Does a task on this thread. A host's `Threads` calls it on another. */
export async function runTask({ name, input }: Task): Promise<unknown> {
  try {
    return { result: await tasks[name as keyof Tasks](input as never) } satisfies Outcome;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { refusal: { code: error.code, message: error.message } } satisfies Outcome;
  }
}

export interface TaskCall {
  host: { threads?: Threads };
  request: Request;
}

/** Does a task on another thread, if the host has any. It stops when the client leaves. */
export async function offload<Name extends keyof Tasks>(
  { host: { threads }, request: { signal } }: TaskCall,
  name: Name,
  input: Input<Name>,
): Promise<Result<Name>> {
  requireCaller(signal);
  const running = threads ? threads.run({ name, input }, signal) : runTask({ name, input });
  const outcome = (await running.finally(() => requireCaller(signal))) as Outcome;
  if ('refusal' in outcome) throw new Refusal(outcome.refusal.code, outcome.refusal.message);
  return outcome.result as Result<Name>;
}

/** The densest Markdown of this length takes some tens of milliseconds to parse. */
export const SHORT_TEXT_LENGTH = 10_000;
