import type { Draft } from '../draft.ts';
import { printsFindings } from '../word/placeholders.ts';
import type { Template } from '../word/template.ts';
import { textIn } from '../word/tree.ts';
import type { Place, Problem } from './problem.ts';

export const TEMPLATE_PLACE: Place = { name: 'Word template', path: '/settings/report-template' };

/** A template is often made from an earlier report, and may keep its client's name. This is without its tags. */
export function templateText({ stories }: Template): string {
  return stories
    .flatMap(({ xml }) => xml.split(/<\/w:p>|<\/?w:txbxContent>|<w:br\b[^>]*>/))
    .map((paragraph) => textIn(paragraph).replace(/\{\{[^{}]*\}\}/g, '…'))
    .join('\n');
}

export function templateProblems({ content, template }: Draft): Problem[] {
  if (content.findings.counts.total === 0 || printsFindings(template.names)) return [];
  const message = 'The template prints no findings, so the Word report and the PDF have none';
  return [{ kind: 'template', message, places: [TEMPLATE_PLACE], basis: template.names.toSorted() }];
}
