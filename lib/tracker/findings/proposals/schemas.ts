import { z } from 'zod';
import { word } from '../../../formats/input/fields.ts';
import { seenInput } from '../../operations/etag.ts';
import { timestamp } from '../../operations/fields.ts';
import { commaList, listQuery, sortBy } from '../../operations/lists.ts';
import { idOf } from '../../operations/resources.ts';
import { proposalKinds, proposalStatuses } from '../../vocabularies.ts';
import { authorFields } from '../author.ts';
import { fieldChangeSchema } from '../history/schemas.ts';

const MAX_PROPOSALS_AT_ONCE = 500;

export const proposalSchema = z
  .object({
    id: z.int(),
    pentest_id: z.int(),
    finding_id: z.int(),
    finding_ref: z.string(),
    finding_title: z.string(),
    kind: z.enum(proposalKinds),
    summary: z.string(),
    changes: z.array(fieldChangeSchema).describe('Against the finding as it is now'),
    outdated: z.array(z.string()).describe('The fields that someone has changed since it was proposed'),
    file: z
      .object({ name: z.string(), content_type: z.string(), size: z.int() })
      .nullable()
      .describe('What it would attach'),
    occurrence_ids: z.array(z.int()).describe('The places that it would change'),
    etag: z
      .string()
      .describe('For If-Match. It changes with the finding, so that what is accepted is what was read'),
    reason: z.string().nullable(),
    status: z.enum(proposalStatuses),
    ...authorFields,
    created_at: timestamp,
    decided_by: z.string().nullable(),
    decided_at: timestamp.nullable(),
  })
  .meta({ id: 'Proposal' });
export type Proposal = z.output<typeof proposalSchema>;

export const proposalQuery = listQuery.extend({
  status: commaList(word(proposalStatuses)).describe('The default is pending'),
  kind: commaList(word(proposalKinds)),
  finding_id: idOf('finding').optional(),
  sort: sortBy(['created_at'], 'created_at'),
});
export type ProposalQuery = z.output<typeof proposalQuery>;

export const acceptance = z.strictObject({
  overwrite: z.boolean().optional().describe('Accepts it although it is outdated'),
});

export const decisionInput = acceptance.extend({
  proposal_ids: z.array(idOf('proposal')).min(1).max(MAX_PROPOSALS_AT_ONCE),
  seen: seenInput('etag'),
  decision: word(['accept', 'reject']),
});
