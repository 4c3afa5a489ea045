import type { z } from 'zod';
import { parseInput } from '../../../formats/input/parse.ts';
import { readUpload } from '../../../http/multipart.ts';
import { templateChecks } from '../../../http/work-queues.ts';
import { readFields } from '../../fields/definitions.ts';
import { nameOf } from '../../files/paths.ts';
import { type Caller, requesterOf } from '../../operations/caller.ts';
import type { Call, Preparation } from '../../operations/definition.ts';
import { offload } from '../tasks.ts';
import { type TemplateChanges, templateFields } from './schemas.ts';

export const MAX_TEMPLATE_BYTES = 10 * 1024 * 1024;

export interface StagedTemplate {
  /** What the form's fields say. */
  given: TemplateChanges;
  /** The one that was given, or else the file's. */
  name: string;
  content: { size: number; placeholders: string[]; file_key: string };
}

/** Refuses a template that could not be filled. */
export async function stageTemplate(
  { request, host, caller, db, stageFile }: Pick<Call, 'request' | 'host'> & { caller: Caller } & Preparation,
  schema: z.ZodType<TemplateChanges> = templateFields,
): Promise<StagedTemplate> {
  const bytes = host.settings.max_upload_bytes;
  const limit =
    bytes < MAX_TEMPLATE_BYTES ? { bytes, setting: 'max_upload_bytes' } : { bytes: MAX_TEMPLATE_BYTES };
  const { file, fields } = await readUpload(request, limit);
  const given = parseInput(schema, fields, 'field');
  const named = { name: given.name ?? (nameOf(file.name) || undefined) };
  const { name = 'template.docx' } = parseInput(templateFields, named, 'field');
  const defined = await readFields(db, caller.org.id);
  const names = await templateChecks.take(db, requesterOf({ caller, request }), async () =>
    offload({ host, request }, 'checkTemplate', {
      file: await file.bytes(),
      fields: [...defined],
    }),
  );
  const content = { size: file.size, placeholders: names, file_key: await stageFile(file) };
  return { given, name, content };
}
