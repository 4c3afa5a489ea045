import { z } from 'zod';
import { timestamp } from '../../operations/fields.ts';
import { evidencePrintings, occurrenceStates, retestResults } from '../../vocabularies.ts';
import { authorFields } from '../author.ts';
import { VERSIONED, type VersionedField } from '../row.ts';
import { findingSchema } from '../schemas.ts';

export const fieldChangeSchema = z
  .object({ field: z.string(), before: z.unknown(), after: z.unknown() })
  .meta({ id: 'FieldChange' });
export type FieldChange = z.output<typeof fieldChangeSchema>;

const placeSideSchema = z.object({
  state: z.enum(occurrenceStates),
  retest_result: z.enum(retestResults).nullable(),
  note: z.string().nullable(),
  own_evidence: z.string().nullable().describe("What a person put in place of the scanner's evidence"),
  print_evidence: z.enum(evidencePrintings).nullable(),
  unmasked: z.boolean(),
});

const versioned = Object.fromEntries(VERSIONED.map((field) => [field, true])) as Record<VersionedField, true>;

export const revisionSchema = z
  .object({
    id: z.int(),
    finding_id: z.int(),
    action: z.enum([
      'edit',
      'occurrences',
      'attachments',
      'merge',
      'delete',
      'undelete',
      'restore',
      'import',
      'undo',
    ]),
    detail: z.string().nullable(),
    ...authorFields,
    accepted_by: z.string().nullable().describe('Who accepted it, if it was a proposal'),
    created_at: timestamp,
    version: findingSchema.pick(versioned).describe('The finding before this change'),
    changes: z.array(fieldChangeSchema),
    places: z.array(
      z.object({
        occurrence_id: z.int(),
        location: z.string().nullable(),
        before: placeSideSchema.nullable(),
        after: placeSideSchema.nullable(),
        took_later_evidence: z.boolean(),
      }),
    ),
    places_total: z.int(),
  })
  .meta({ id: 'Revision' });
export type Revision = z.output<typeof revisionSchema>;
