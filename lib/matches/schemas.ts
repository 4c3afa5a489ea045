import { z } from 'zod';
import { text } from '../formats/input/fields.ts';
import { timestamp } from '../tracker/operations/fields.ts';
import { commaList, listQuery, searchText } from '../tracker/operations/lists.ts';

export const linkInput = z.strictObject({
  collection: text(500).trim().min(1).describe("The collection's UUID, alias or title"),
  username: text(500).min(1).describe('A TAXII account that may read it'),
  password: z.string().min(1).max(4096).describe('Checked once, and not kept'),
});

const linkState = z.object({
  id: z.int(),
  collection: z.string().describe("The collection's UUID"),
  title: z.string(),
  status: z.enum([
    'working',
    'collection_deleted',
    'account_deleted',
    'account_suspended',
    'password_changed',
    'right_revoked',
  ]),
  problem: z.string().nullable().describe('Why the link no longer works'),
});

export const linkSchema = linkState
  .extend({ username: z.string(), created_by: z.string(), created_at: timestamp })
  .meta({ id: 'IntelLink' });

const valueKind = z.enum(['ip', 'domain', 'url']);

export const matchQuery = listQuery.extend({ q: searchText, kind: commaList(valueKind) });

const sourceSchema = z.object({
  type: z.enum(['asset', 'alias', 'observation']),
  id: z.int(),
  asset_id: z.int(),
  value: z.string().describe('The matched value, or a URL whose host it is'),
});

const matchSchema = z.object({
  link_id: z.int(),
  object_id: z.string(),
  object_type: z.string(),
  name: z.string().nullable(),
  how: z.enum(['exact', 'range']),
  path: z.string().describe('Where the object holds the value, such as domain-name:value'),
  operator: z.enum(['=', 'IN', 'ISSUBSET']).nullable().describe('Null for an observable'),
  stated: z.string().describe('The value as the object spells it'),
  pattern: z.string().nullable(),
  valid_until: z.string().nullable(),
});

const matchedValueSchema = z
  .object({
    value: z.string(),
    kind: valueKind,
    sources: z.array(sourceSchema),
    source_count: z.int(),
    matches: z.array(matchSchema),
    match_count: z.int(),
  })
  .meta({ id: 'IntelMatchedValue' });

export const matchReply = z.object({
  items: z.array(matchedValueSchema),
  total: z.int(),
  page: z.int(),
  page_size: z.int(),
  links: z.array(
    linkState.extend({
      searched: z.int().describe('Current indicators and observables that were searched'),
      unreadable: z.int().describe('Current indicators whose STIX pattern is broken'),
    }),
  ),
});

export type Link = z.output<typeof linkSchema>;
export type MatchSource = z.output<typeof sourceSchema>;
export type Match = z.output<typeof matchSchema>;
export type MatchedValue = z.output<typeof matchedValueSchema>;
export type MatchReply = z.output<typeof matchReply>;
