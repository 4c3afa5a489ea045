import { z } from 'zod';
import { fieldHolders, fieldTypes } from '../vocabularies.ts';

export const customFieldSchema = z
  .object({
    id: z.int(),
    applies_to: z.enum(fieldHolders),
    name: z.string().describe('Its key under `fields`'),
    label: z.string(),
    type: z.enum(fieldTypes),
    choices: z.array(z.string()),
    required: z.boolean().describe("The report's checks name a record that lacks it"),
    in_report: z.boolean().describe('The standard layout prints it'),
    printed: z.boolean().describe('The client may read it: it is in_report, or a template names it'),
    position: z.int(),
  })
  .meta({ id: 'CustomField' });
export type CustomField = z.output<typeof customFieldSchema>;
