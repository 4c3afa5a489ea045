import { z } from 'zod';
import { flag, integer, line } from '../../formats/input/fields.ts';
import { timestamp } from '../operations/fields.ts';
import { listQuery } from '../operations/lists.ts';
import { pentestStatuses } from '../vocabularies.ts';

const countsSchema = z.record(z.string(), z.int()).describe('How many of each kind of record');
export type Counts = z.output<typeof countsSchema>;

export const orgPreviewSchema = z.object({ code: z.string(), counts: countsSchema });

export const previewSchema = orgPreviewSchema
  .extend({
    retests: z
      .array(z.object({ id: z.int(), code: z.string(), name: z.string(), status: z.enum(pentestStatuses) }))
      .describe('Its retests and theirs, which hold copies of its findings'),
    write_ups: z
      .array(z.object({ id: z.int(), title: z.string(), pentest_id: z.int() }))
      .describe('Those that were saved to the library from it or from those retests'),
  })
  .meta({ id: 'DestructionPreview' });
export type Preview = z.output<typeof previewSchema>;

export const destroyQuery = z.strictObject({
  retests: flag().optional().describe('Also destroy its retests, which must be archived'),
  write_ups: flag().optional().describe('Also delete the write-ups that were saved from what is destroyed'),
});
export type DestroyQuery = z.output<typeof destroyQuery>;

export const destructionSchema = z
  .object({
    id: z.int(),
    kind: z.enum(['engagement', 'organization']),
    org_id: z.int(),
    pentest_id: z.int().nullable(),
    code: z.string().describe("The engagement's code, or the organization's slug"),
    counts: countsSchema,
    destroyed_by: z.string(),
    destroyed_at: timestamp,
    finished_at: timestamp.nullable().describe('When the scrub of the database and the file store ended'),
    waiting_for: z.string().nullable().describe('What holds up an unfinished scrub'),
    left: z.array(z.string()).describe('What is not erased, in sentences. Their wording may change'),
  })
  .meta({ id: 'Destruction' });
export type Destruction = z.output<typeof destructionSchema>;

// Not `idOf`, since a record outlives its organization. It only filters the records that the caller may read.
const recordId = integer(1, Number.MAX_SAFE_INTEGER);

export const destructionQuery = listQuery.extend({ id: recordId.optional(), code: line(200).optional() });
export type DestructionQuery = z.output<typeof destructionQuery>;

export const recordQuery = z.strictObject({ id: recordId });
export const receiptQuery = z.strictObject({ token: line(200) });
