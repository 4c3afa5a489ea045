import { z } from 'zod';
import { flag, line } from '../../../formats/input/fields.ts';
import { timestamp } from '../../operations/fields.ts';
import { idOf } from '../../operations/resources.ts';

export const MAX_TEMPLATES = 50;

export const templateFields = z.strictObject({ name: line(255).optional() });
export const newTemplateFields = templateFields.extend({ is_default: flag().optional() });

export const templateChanges = z.strictObject({ name: line(255), is_default: z.boolean() }).partial();
export type TemplateChanges = z.output<typeof templateChanges>;

export const templateSchema = z
  .object({
    id: z.int(),
    name: z.string(),
    size: z.int(),
    is_default: z.boolean(),
    placeholders: z.array(z.string()),
    warnings: z.array(z.string()),
    used_by: z
      .object({ total: z.int(), codes: z.array(z.string()).describe('Of the newest few') })
      .describe('The engagements that picked it, or follow it as the default'),
    uploaded_at: timestamp,
  })
  .meta({ id: 'WordTemplate' });
export type WordTemplate = z.output<typeof templateSchema>;

export const templateListSchema = z.object({ items: z.array(templateSchema) });

export const defaultTemplateSchema = z
  .object({
    template: templateSchema.nullable(),
    text_placeholders: z.array(z.string()),
    block_placeholders: z.array(z.string()),
    loop_placeholders: z.record(z.string(), z.array(z.string())),
  })
  .meta({ id: 'ReportTemplate' });
export type DefaultTemplate = z.output<typeof defaultTemplateSchema>;

export const choiceInput = z
  .strictObject({
    template_id: idOf('template')
      .nullable()
      .default(null)
      .describe("Null follows the organization's default"),
    standard: z.boolean().default(false).describe('Use the standard template, whatever the default is'),
  })
  .refine(({ template_id, standard }) => !(template_id && standard), {
    path: ['standard'],
    message: 'must not be true when template_id is given',
  });
export type Choice = z.output<typeof choiceInput>;

export const choiceSchema = z
  .object({
    template_id: z.int().nullable(),
    standard: z.boolean(),
    name: z.string().nullable().describe('Of the template that is in use. Null is the standard one'),
    templates: z
      .array(templateSchema.pick({ id: true, name: true, is_default: true }))
      .describe('Those to pick from. A key for one engagement sees only the one in use'),
    pdf_problem: z.string().nullable().describe('Why the server makes no PDF. Null if it does'),
  })
  .meta({ id: 'TemplateChoice' });
export type TemplateChoice = z.output<typeof choiceSchema>;
