import { z } from 'zod';
import { line } from '../../../formats/input/fields.ts';
import { parseInput } from '../../../formats/input/parse.ts';
import { readUpload } from '../../../http/multipart.ts';
import type { Sql } from '../../../platform/db.ts';
import type { FileStore } from '../../../platform/file-store.ts';
import { contentOf, type StoredFile } from '../../files/download.ts';
import { nameOf } from '../../files/paths.ts';
import type { Call, Preparation } from '../../operations/definition.ts';
import { timestamp } from '../../operations/fields.ts';
import { unpackTemplate } from './archive.ts';
import { DOCX_TYPE } from './markup.ts';
import { blockPlaceholders, textPlaceholders } from './placeholders.ts';
import { starterTemplate } from './starter.ts';
import { readTemplate, type Template } from './template.ts';

const MAX_TEMPLATE_BYTES = 10 * 1024 * 1024;

export const templateFields = z.strictObject({ name: line(255).optional() });

export const templateSchema = z
  .object({
    template: z
      .object({ name: z.string(), size: z.int(), placeholders: z.array(z.string()), uploaded_at: timestamp })
      .nullable(),
    text_placeholders: z.array(z.string()),
    block_placeholders: z.array(z.string()),
  })
  .meta({ id: 'ReportTemplate' });
export type TemplateState = z.output<typeof templateSchema>;

export interface StagedTemplate {
  name: string;
  size: number;
  placeholders: string[];
  key: string;
}

export async function stageTemplate({
  request,
  host,
  stageFile,
}: Pick<Call, 'request' | 'host'> & Preparation): Promise<StagedTemplate> {
  const bytes = host.settings.max_upload_bytes;
  const limit =
    bytes < MAX_TEMPLATE_BYTES ? { bytes, setting: 'max_upload_bytes' } : { bytes: MAX_TEMPLATE_BYTES };
  const { file, fields } = await readUpload(request, limit);
  const given = { name: nameOf(file.name) || undefined, ...fields };
  const { name = 'template.docx' } = parseInput(templateFields, given, 'field');
  const { names } = readTemplate(await unpackTemplate(new Uint8Array(await file.arrayBuffer())));
  return { name, size: file.size, placeholders: names, key: await stageFile(file) };
}

export async function deleteTemplate(sql: Sql, orgId: number): Promise<void> {
  await sql`delete from tracker_report_templates where org_id = ${orgId}`;
}

export async function saveTemplate(
  sql: Sql,
  orgId: number,
  { name, size, placeholders, key }: StagedTemplate,
): Promise<void> {
  await deleteTemplate(sql, orgId);
  await sql`
    insert into tracker_report_templates (org_id, name, size, placeholders, file_key)
    values (${orgId}, ${name}, ${size}, ${placeholders}::text[], ${key})`;
}

export async function describeTemplate(sql: Sql, orgId: number): Promise<TemplateState> {
  const [template = null] = await sql<NonNullable<TemplateState['template']>[]>`
    select name, size, placeholders, uploaded_at from tracker_report_templates where org_id = ${orgId}`;
  return { template, text_placeholders: [...textPlaceholders.keys()], block_placeholders: blockPlaceholders };
}

export async function findTemplateFile(sql: Sql, orgId: number): Promise<StoredFile | undefined> {
  const [file] = await sql<Omit<StoredFile, 'contentType'>[]>`
    select file_key as key, name, size from tracker_report_templates where org_id = ${orgId}`;
  return file && { ...file, contentType: DOCX_TYPE };
}

/** The organization's own, or else the standard one. */
export async function loadTemplate(sql: Sql, files: FileStore, orgId: number): Promise<Template> {
  const file = await findTemplateFile(sql, orgId);
  if (!file) return readTemplate(starterTemplate());
  const bytes = await new Response(await contentOf(files, file)).arrayBuffer();
  return readTemplate(await unpackTemplate(new Uint8Array(bytes)));
}
