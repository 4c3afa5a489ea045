import { type ReportCall, type ReportContent, readContent } from './content/read.ts';
import { renderHtml } from './html/page.ts';
import { composeReport } from './sections/compose.ts';
import { loadTemplate } from './templates/choice.ts';
import { fillTemplate } from './word/fill.ts';
import type { Template } from './word/template.ts';
import { withoutWebp } from './word/without-webp.ts';

/** One reading of an engagement, so that its checks and each of its files see the same. */
export interface Draft {
  content: ReportContent;
  template: Template;
  /** A download's name without its extension. */
  fileName: string;
}

export async function draftReport(call: ReportCall, version = ''): Promise<Draft> {
  const content = await readContent(call, version);
  const template = await loadTemplate(call);
  return { content, template, fileName: `${content.pentest.code}-report` };
}

/** In the standard layout, with the template's words. */
export function htmlOf({ content, template }: Draft): ReadableStream<Uint8Array> {
  return renderHtml(composeReport(content, template.words));
}

/** This fills the draft's template, so call it once. */
export async function wordOf({ content, template }: Draft): Promise<Blob> {
  return fillTemplate(template, await withoutWebp(content));
}
