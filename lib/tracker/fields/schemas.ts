import { z } from 'zod';
import { flag, integer, line, text, word } from '../../formats/input/fields.ts';
import { listQuery } from '../operations/lists.ts';
import { fieldHolders, fieldTypes } from '../vocabularies.ts';
import { MAX_CHOICES, MAX_FIELDS, MAX_LABEL_LENGTH, MAX_NAME_LENGTH } from './limits.ts';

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
export type FieldHolder = CustomField['applies_to'];

// The definition decides what fits, so that a refusal can name its type and its choices.
const givenValues = z.record(
  z.string(),
  z.union([z.string(), z.number(), z.null()], 'must be text, a number or null'),
);
export type GivenValues = z.output<typeof givenValues>;

export const valuesInput = givenValues.describe(
  'Custom fields by name, from GET /org/fields. Those left out stay, and null clears one',
);

export const valueFilter = text(2000)
  .optional()
  .describe('Custom fields, such as likelihood=High,due<=2030-01-31. `name=` finds those without a value');

export const fieldName = z
  .string()
  .max(MAX_NAME_LENGTH)
  .regex(/^[a-z][a-z0-9_]*$/, 'must be small letters, digits and _, and start with a letter')
  // Every object has this key, so a record without a value would seem to hold one.
  .refine((name) => name !== 'constructor', 'must not be "constructor"');

const choices = z
  .array(line(MAX_LABEL_LENGTH))
  .max(MAX_CHOICES)
  .refine(
    (list) => new Set(list.map((choice) => choice.normalize().toLowerCase())).size === list.length,
    'must all differ, and by more than letter case',
  );

const definition = z
  .strictObject({
    label: line(MAX_LABEL_LENGTH),
    type: word(fieldTypes),
    choices,
    required: z.boolean(),
    in_report: z.boolean(),
    position: integer(1, MAX_FIELDS).describe('Its place among the others, from 1'),
  })
  .partial();

export const fieldInput = definition.required({ label: true }).extend({
  applies_to: word(fieldHolders),
  name: fieldName.optional().describe('Made from the label when absent. It never changes'),
});
export type FieldInput = z.output<typeof fieldInput>;

export const fieldChanges = definition.extend({
  replace: givenValues
    .optional()
    .describe('By the value that records hold now, the one to give them, or null to clear it'),
});
export type FieldChanges = z.output<typeof fieldChanges>;

export const fieldQuery = listQuery.extend({ applies_to: word(fieldHolders).optional() });
export type FieldQuery = z.output<typeof fieldQuery>;

export const deletionQuery = z.strictObject({
  discard_values: flag().optional().describe('Deletes it although records hold a value'),
});
