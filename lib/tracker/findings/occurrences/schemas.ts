import { z } from 'zod';
import { integer, text, word } from '../../../formats/input/fields.ts';
import { seenInput } from '../../operations/etag.ts';
import { timestamp } from '../../operations/fields.ts';
import { commaList, listQuery, searchText, sortBy } from '../../operations/lists.ts';
import { idOf } from '../../operations/resources.ts';
import {
  evidencePrintings,
  findingStatuses,
  occurrenceStates,
  retestResults,
  waitingReasons,
} from '../../vocabularies.ts';
import { clearable, MAX_TEXT_LENGTH, reasonInput } from '../schemas.ts';
import { severities } from '../severity.ts';

const MAX_NOTE_LENGTH = 10_000;
const MAX_OCCURRENCES_AT_ONCE = 5000;

export const occurrenceSchema = z
  .object({
    id: z.int(),
    finding_id: z.int(),
    finding_ref: z.string(),
    finding_title: z.string(),
    finding_severity: z.enum(severities),
    finding_status: z.enum(findingStatuses),
    location: z.string().nullable().describe('The affected asset, for a finding without locations'),
    state: z.enum(occurrenceStates),
    waiting: z.enum(waitingReasons).nullable().describe('Why it waits for a person'),
    out_of_scope: z.boolean(),
    retest_result: z.enum(retestResults).nullable(),
    evidence: z.string().nullable().describe('Markdown'),
    later_evidence: z.string().nullable().describe('What a later import offers in place of the evidence'),
    print_evidence: z.enum(evidencePrintings).nullable().describe('What a person chose for the report'),
    unmasked: z.boolean().describe('The report prints the secrets in its evidence'),
    proof: z.string().nullable().describe("How the retest's scans show that its port has closed"),
    note: z.string().nullable().describe("A retest's report prints it"),
    source: z.string().nullable(),
    import_id: z.int().nullable(),
    first_seen: timestamp,
    last_seen: timestamp,
    etag: z.string().describe('For If-Match, so that a decision is about what was read'),
  })
  .meta({ id: 'Occurrence' });
export type Occurrence = z.output<typeof occurrenceSchema>;

export const occurrenceChanges = z
  .strictObject({
    state: word(occurrenceStates),
    retest_result: word(retestResults).describe('Only in a finding that a retest carried over'),
    note: clearable(text(MAX_NOTE_LENGTH)).describe('In a retest, the client will read it'),
    evidence: text(MAX_TEXT_LENGTH)
      .nullable()
      .describe("The client will read it in place of the scanner's. Null returns to that"),
    print_evidence: word(evidencePrintings)
      .nullable()
      .describe(
        "How much of the evidence the report prints. With null, what a person wrote prints whole, and a scanner's as an excerpt at the first few places",
      ),
    later_evidence: word(['accept', 'decline']),
  })
  .partial();
export type OccurrenceChanges = z.output<typeof occurrenceChanges>;

export const occurrenceBulkInput = occurrenceChanges.omit({ evidence: true }).extend({
  occurrence_ids: z.array(idOf('occurrence')).min(1).max(MAX_OCCURRENCES_AT_ONCE),
  reason: reasonInput,
  seen: seenInput('etag'),
});

export const occurrenceQuery = listQuery.extend({
  q: searchText,
  id: commaList(integer(1, Number.MAX_SAFE_INTEGER)),
  state: commaList(word(occurrenceStates)).describe('proposed is everything that waits'),
  waiting: commaList(word(waitingReasons)),
  finding_status: commaList(word(findingStatuses)),
  import_id: idOf('import').optional(),
  evidence_length: integer(0, MAX_TEXT_LENGTH).optional().describe('Cuts the evidence to so many characters'),
  sort: sortBy(['position', 'location', 'id'], 'position'),
});
export type OccurrenceQuery = z.output<typeof occurrenceQuery>;
