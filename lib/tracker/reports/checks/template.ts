import { printsFindings } from '../word/placeholders.ts';
import type { Checked, Place, Problem } from './problem.ts';

export const TEMPLATE_PLACE: Place = { name: 'Word template', path: '/settings/report-template' };

export function templateProblems({ content, template }: Checked): Problem[] {
  if (content.findings.counts.total === 0 || printsFindings(template.names)) return [];
  const message = 'The template prints no findings, so the Word report and the PDF have none';
  return [{ kind: 'template', message, places: [TEMPLATE_PLACE], basis: template.names.toSorted() }];
}
