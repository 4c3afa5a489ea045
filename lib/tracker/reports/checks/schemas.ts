import { z } from 'zod';
import { line, word } from '../../../formats/input/fields.ts';
import { timestamp } from '../../operations/fields.ts';
import { commaList, listQuery } from '../../operations/lists.ts';
import { reportCheckKinds } from '../../vocabularies.ts';

export const DIGEST_LENGTH = 16;
const MAX_WAIVED_AT_ONCE = 10_000;
const MAX_REASON_LENGTH = 1000;

export const waiverFields = { reason: z.string(), waived_by: z.string(), waived_at: timestamp };

const placeSchema = z.object({
  place: z.string().describe('Such as "ACME-003, description"'),
  link: z.string().describe('The page of the panel on which to mend it'),
  finding_id: z.int().nullable(),
});

export const reportCheckSchema = z
  .object({
    digest: z.string().describe('Stays the same until the text that it is about changes'),
    kind: z.enum(reportCheckKinds),
    message: z.string(),
    ...placeSchema.shape,
    quote: z.string().nullable().describe('The text around it, with secrets masked'),
    count: z.int().describe('How often it occurs'),
    also_in: z.array(placeSchema).describe('The first few other places'),
    waiver: z.object({ id: z.int(), ...waiverFields }).nullable(),
  })
  .meta({ id: 'ReportCheck' });
export type ReportCheck = z.output<typeof reportCheckSchema>;

export const checkQuery = listQuery.extend({ kind: commaList(word(reportCheckKinds)) });

export const checkListSchema = z.object({
  items: z.array(reportCheckSchema).describe('Those that stand come first'),
  total: z.int(),
  page: z.int(),
  page_size: z.int(),
  standing: z.int().describe('How many, of any kind, nobody has waived. The report can be issued at 0'),
});
export type CheckList = z.output<typeof checkListSchema>;

export const waiverInput = z.strictObject({
  digests: z.array(line(64)).min(1).max(MAX_WAIVED_AT_ONCE),
  reason: line(MAX_REASON_LENGTH),
});
