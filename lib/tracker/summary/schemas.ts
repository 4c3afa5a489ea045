import { z } from 'zod';
import { flag } from '../../formats/input/fields.ts';
import { coverageSchema } from '../checks/schemas.ts';
import { timestamp } from '../operations/fields.ts';
import { phaseSchema } from '../phases/schemas.ts';

export const severityCountsSchema = z
  .record(z.enum(['critical', 'high', 'medium', 'low', 'info', 'total']), z.int())
  .meta({ id: 'SeverityCounts' });
export type SeverityCounts = z.output<typeof severityCountsSchema>;

export const severityQuery = z.strictObject({
  drafts: flag().default(true).describe('Whether drafts count'),
});

const counted = z.enum([
  'assets',
  'aliases',
  'observations',
  'ports',
  'ip_ranges',
  'api_endpoints',
  'findings',
  'attachments',
  'files',
  'imports',
  'edges',
  'checks',
  'phases',
]);

const recentItemSchema = z.object({
  type: z.enum(['finding', 'asset', 'observation', 'check', 'file', 'import']),
  id: z.int(),
  title: z.string(),
  at: timestamp,
});
export type RecentItem = z.output<typeof recentItemSchema>;

export const summarySchema = z
  .object({
    counts: z.record(counted, z.int()),
    severity: severityCountsSchema.describe('Drafts included'),
    severity_without_drafts: severityCountsSchema,
    triage: z.object({
      drafts: z.int(),
      occurrences: z.int().describe('Those that wait for a decision, on findings that are not drafts'),
      proposals: z.int(),
      in_review: z.int(),
      unapproved: z.int().describe('Findings that review_required keeps out of the report'),
    }),
    coverage: coverageSchema,
    phases: z.array(phaseSchema),
    recent: z.array(recentItemSchema),
  })
  .meta({ id: 'Summary' });
export type Summary = z.output<typeof summarySchema>;
