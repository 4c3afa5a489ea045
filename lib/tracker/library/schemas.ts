import { z } from 'zod';
import { text, word } from '../../formats/input/fields.ts';
import { valueFilter } from '../fields/schemas.ts';
import { findingChanges, findingSchema } from '../findings/schemas.ts';
import { severities } from '../findings/severity.ts';
import { commaList, listQuery, searchText, sortBy } from '../operations/lists.ts';
import { idOf } from '../operations/resources.ts';

const WRITE_UP = {
  title: true,
  severity: true,
  cvss_vector: true,
  cwe: true,
  description: true,
  impact: true,
  reproduction: true,
  remediation: true,
  references: true,
  fields: true,
  tags: true,
} as const;

export const writeUpSchema = findingSchema.pick({ ...WRITE_UP, cvss_score: true }).meta({ id: 'WriteUp' });
export type WriteUp = z.output<typeof writeUpSchema>;

const replacementSchema = z
  .object({
    field: z.string().describe('Such as title, or fields.NAME for a custom field'),
    start: z.int().describe("Where the placeholder begins in the preview's text, in UTF-16 code units"),
    end: z.int(),
    original: z.string(),
    placeholder: z.string(),
  })
  .meta({ id: 'Replacement' });
export type Replacement = z.output<typeof replacementSchema>;

export const previewSchema = writeUpSchema
  .extend({ replacements: z.array(replacementSchema) })
  .meta({ id: 'WriteUpPreview' });
export type Preview = z.output<typeof previewSchema>;

export const entrySchema = findingSchema
  .pick({
    id: true,
    ...WRITE_UP,
    cvss_score: true,
    cvss_version: true,
    created_by: true,
    created_at: true,
    updated_at: true,
  })
  .meta({ id: 'LibraryEntry' });
export type LibraryEntry = z.output<typeof entrySchema>;

export const entryChanges = findingChanges.pick(WRITE_UP);
export type EntryChanges = z.output<typeof entryChanges>;

const MAX_KEPT = 200;

export const saveInput = entryChanges.extend({
  keep: z
    .array(z.string().min(1))
    .max(MAX_KEPT)
    .optional()
    .describe("The `original` of each of the preview's replacements that must not be made"),
});

export const entryInput = entryChanges.required({ title: true });

export const entryQuery = listQuery.extend({
  q: searchText.describe('Words that must all occur, in any order'),
  severity: commaList(word(severities)),
  tag: commaList(text(300)),
  field: valueFilter,
  sort: sortBy(['title', 'severity', 'updated_at', 'id'], 'title'),
});
export type EntryQuery = z.output<typeof entryQuery>;

export const startInput = findingChanges.omit({ retest_result: true }).extend({ entry_id: idOf('entry') });
