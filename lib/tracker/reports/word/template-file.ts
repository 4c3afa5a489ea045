import type { CustomField } from '../../fields/schemas.ts';
import type { OwnWords } from '../words/words.ts';
import { unpackTemplate } from './archive.ts';
import { starterTemplate } from './starter.ts';
import { refuseStrayBraces } from './stray-braces.ts';
import { readTemplate, type Template } from './template.ts';
import { textIn } from './tree.ts';

/** A .docx, or null for the standard template. */
export type TemplateFile = Uint8Array | null;

export interface TemplateSummary extends Pick<Template, 'names'> {
  ownWords: OwnWords;
  /** Without its tags. A template is often made from an earlier report, and may keep its client's name. */
  text: string;
}

export async function openTemplate(file: TemplateFile): Promise<Template> {
  return readTemplate(file ? await unpackTemplate(file) : starterTemplate());
}

export async function summarizeTemplate(file: TemplateFile): Promise<TemplateSummary> {
  const { names, ownWords, stories } = await openTemplate(file);
  const text = stories
    .flatMap(({ xml }) => xml.split(/<\/w:p>|<\/?w:txbxContent>|<w:br\b[^>]*>/))
    .map((paragraph) => textIn(paragraph).replace(/\{\{[^{}]*\}\}/g, '…'))
    .join('\n');
  return { names, ownWords, text };
}

/** Refuses an upload that could not be filled, and gives the tags that it uses. */
export async function checkTemplate(upload: { file: Uint8Array; fields: CustomField[] }): Promise<string[]> {
  const template = await openTemplate(upload.file);
  refuseStrayBraces(template);
  template.usage.requireFields(upload.fields);
  return template.names;
}
