import { z } from 'zod';
import { flag, integer, line, text, word } from '../../formats/input/fields.ts';
import { valueFilter, valuesInput } from '../fields/schemas.ts';
import { seenInput } from '../operations/etag.ts';
import { CLIENT_READS, converted, fieldValues, timestamp } from '../operations/fields.ts';
import { commaList, listQuery, searchText, sortBy } from '../operations/lists.ts';
import { idOf } from '../operations/resources.ts';
import { MAX_VALUE_BYTES } from '../values/asset-value.ts';
import { findingStatuses, retestResults, reviewStates } from '../vocabularies.ts';
import { readGivenCvss } from './cvss/given.ts';
import { scoreVector } from './cvss/score.ts';
import { cvssVersions } from './cvss/versions.ts';
import { readCweList } from './cwe.ts';
import { severities } from './severity.ts';

/** Room for every text at its longest in any script, or for many thousands of locations. */
export const MAX_FINDING_BYTES = 16 * 1024 * 1024;
export const MAX_TITLE_LENGTH = 1000;
export const MAX_TEXT_LENGTH = 200_000;
export const MAX_LOCATIONS = 100_000;
export const MAX_LOCATION_LENGTH = 8192;
const MAX_TAGS = 200;
const MAX_TAG_LENGTH = MAX_VALUE_BYTES + 'asset:'.length;
const MAX_LABEL_LENGTH = 300;

/** Forms and scripts clear a field with empty text as often as with null. */
export function clearable<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | null> {
  const blankAsNull = (value: unknown): unknown =>
    typeof value === 'string' && value.trim() === '' ? null : value;
  return z.preprocess(blankAsNull, schema.nullable());
}

function isTextList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string');
}

/** A list, or text with separators. Null is an empty list. */
function entries(separator: RegExp, maxLength: number, maxCount: number): z.ZodType<string[]> {
  return z
    .union([z.string(), z.array(z.string()), z.null()], 'must be text or a list of text')
    .transform((given) => {
      const parts = [given ?? []].flat().flatMap((item) => item.split(separator));
      return [...new Set(parts.map((part) => part.trim()).filter(Boolean))];
    })
    .pipe(z.array(text(maxLength)).max(maxCount));
}

const markdown = text(MAX_TEXT_LENGTH).nullable().describe(`Markdown. ${CLIENT_READS}`);

const references = z
  .preprocess((value) => (isTextList(value) ? value.join('\n') || null : value), markdown)
  .describe(`Markdown, or a list that becomes one line for each item. ${CLIENT_READS}`);

/** 79, "79" and "cwe-79" are all CWE-79. Other text is kept, since scanners send the likes of `NVD-CWE-Other`. */
const cwe = z.preprocess(
  (value) => {
    const given = [value].flat();
    if (!given.every((item) => typeof item === 'string' || Number.isSafeInteger(item))) return value;
    return given.map((item) => readCweList(String(item)) ?? String(item).trim()).join(', ');
  },
  clearable(line(MAX_LABEL_LENGTH)),
);

const vectorText = z.string().max(MAX_LABEL_LENGTH);

export const cvssQuery = z.strictObject({ vector: converted(vectorText, scoreVector) });

export const cvssScoreSchema = z
  .object({
    vector: z.string(),
    base_score: z.number(),
    temporal_score: z.number().describe('In CVSS 4.0, the score with the threat metric'),
    environmental_score: z.number(),
    score: z.number(),
    severity: z.enum(severities),
  })
  .meta({ id: 'CvssScore' });

export const findingSchema = z
  .object({
    id: z.int(),
    pentest_id: z.int(),
    pentest_code: z.string(),
    ref: z.string(),
    title: z.string(),
    severity: z.enum(severities),
    status: z.enum(findingStatuses),
    affected_asset: z.string().nullable(),
    locations: z.array(z.string()).describe("Its confirmed and fixed places, and a draft's proposed ones"),
    cvss_vector: z.string().nullable().describe('Only the prefix, if a scanner gave a score without metrics'),
    cvss_score: z.number().nullable(),
    cvss_version: z.enum(cvssVersions).nullable(),
    cwe: z.string().nullable(),
    description: z.string().nullable(),
    impact: z.string().nullable(),
    reproduction: z.string().nullable(),
    remediation: z.string().nullable(),
    references: z.string().nullable(),
    fields: fieldValues,
    tags: z.string(),
    source: z.string().nullable(),
    created_by: z.string(),
    created_by_key: z.string().nullable().describe('The name of the API key that created it'),
    updated_by: z.string(),
    updated_by_key: z.string().nullable(),
    assignee: z.string().nullable(),
    review: z.enum(reviewStates),
    approved_by: z.string().nullable(),
    waiting: z.int().describe('How many of its occurrences wait for a person'),
    proposals: z.int().describe('How many proposals wait for a person'),
    retest_of: z.int().nullable(),
    retest_result: z.enum(retestResults).nullable(),
    created_at: timestamp,
    updated_at: timestamp,
    deleted_at: timestamp.nullable(),
    merged_into: z.int().nullable(),
  })
  .meta({ id: 'Finding' });
export type Finding = z.output<typeof findingSchema>;

export const findingChanges = z
  .strictObject({
    title: line(MAX_TITLE_LENGTH).describe(CLIENT_READS),
    severity: word(severities).nullable().describe('Follows the CVSS score when absent or null'),
    status: word(findingStatuses),
    affected_asset: clearable(line(MAX_VALUE_BYTES)).describe(CLIENT_READS),
    locations: entries(/[\r\n]/, MAX_LOCATION_LENGTH, MAX_LOCATIONS).describe(CLIENT_READS),
    cvss_vector: clearable(converted(vectorText, readGivenCvss)),
    cwe: cwe.describe(CLIENT_READS),
    description: markdown,
    impact: markdown,
    reproduction: markdown,
    remediation: markdown,
    references,
    fields: valuesInput,
    tags: entries(/[,\r\n]/, MAX_TAG_LENGTH, MAX_TAGS),
    source: clearable(line(MAX_LABEL_LENGTH)),
    assignee: clearable(line(MAX_LABEL_LENGTH)),
    retest_result: word(retestResults).describe('Only for a finding that a retest carried over'),
    review: word(reviewStates),
  })
  .partial();
export type FindingChanges = z.output<typeof findingChanges>;

export const findingInput = findingChanges.omit({ retest_result: true }).required({ title: true });
export type FindingInput = z.output<typeof findingInput>;

const MAX_FINDINGS_AT_ONCE = 500;
const findingIds = z.array(idOf('finding')).min(1).max(MAX_FINDINGS_AT_ONCE);

export const reasonInput = text(2000).optional().describe('Shown with a proposal');

export const mergeInput = z.strictObject({ from: findingIds, reason: reasonInput });

export const bulkInput = findingChanges
  .pick({ status: true, severity: true, assignee: true, review: true, retest_result: true, fields: true })
  .extend({
    finding_ids: findingIds,
    delete: z.boolean().optional(),
    reason: reasonInput,
    seen: seenInput('updated_at'),
  });

export const bulkResultSchema = z
  .object({ updated: z.int(), proposals: z.array(z.int()).describe('The ids of what waits for a person') })
  .meta({ id: 'BulkChange' });
export type BulkResult = z.output<typeof bulkResultSchema>;

/** What lists and exports share. */
export const findingFilters = z.strictObject({
  q: searchText,
  id: commaList(integer(1, Number.MAX_SAFE_INTEGER)),
  severity: commaList(word(severities)),
  status: commaList(word(findingStatuses)),
  retest_result: commaList(word(retestResults)),
  review: commaList(word(reviewStates)),
  asset: commaList(text(MAX_VALUE_BYTES)),
  asset_id: idOf('asset').optional(),
  tag: commaList(text(MAX_TAG_LENGTH)),
  ref: commaList(text(MAX_LABEL_LENGTH)),
  source: commaList(text(MAX_LABEL_LENGTH)),
  assignee: commaList(text(MAX_LABEL_LENGTH)),
  created_by: commaList(text(MAX_LABEL_LENGTH)),
  field: valueFilter,
  sort: sortBy(
    ['severity', 'cvss_score', 'ref', 'title', 'status', 'affected_asset', 'created_at', 'updated_at', 'id'],
    '-severity',
  ),
});
export const orgFindingFilters = findingFilters.extend({ pentest_id: idOf('pentest').optional() });
export type FindingFilters = z.output<typeof orgFindingFilters>;

const deleted = flag().optional().describe('Lists the deleted and merged findings instead');

export const findingQuery = listQuery.extend({ ...findingFilters.shape, deleted });
export const orgFindingQuery = listQuery.extend({ ...orgFindingFilters.shape, deleted });
export type FindingQuery = z.output<typeof orgFindingQuery>;
