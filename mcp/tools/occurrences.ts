import { z } from 'zod';
import type { ItemOf } from '../../lib/client/tracker.ts';
import { occurrenceStates } from '../../lib/tracker/vocabularies.ts';
import { tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { findingId, number, q, word } from './fields.ts';
import { excerpt, pageOf, paging, toPage } from './paging.ts';
import { type PageSource, windowOf } from './window.ts';

export const ALL_PLACES = 'GET /pentests/{pentest_id}/occurrences';
export const PLACES = 'GET /findings/{finding_id}/occurrences';
const MAX_FINDINGS = 50;
const EXCERPT_LENGTH = 500;
/** One more than is shown, to learn whether there is more. */
export const evidence_length = EXCERPT_LENGTH + 1;

type Occurrence = ItemOf<typeof ALL_PLACES>;

const fields = view(
  {
    id: number,
    ref: word,
    state: word,
    waiting: word.optional(),
    out_of_scope: z.boolean().optional(),
    retest_result: word.optional(),
  },
  ['title', 'location', 'evidence', 'later_evidence', 'proof', 'note'],
);

export const place = {
  schema: fields.schema,
  /** Give `title` when the result does not show the finding's title elsewhere. */
  of: (row: Occurrence, title?: string): z.input<typeof fields.schema> =>
    fields.of({
      ...row,
      title,
      ref: row.finding_ref,
      waiting: row.waiting ?? undefined,
      out_of_scope: row.out_of_scope || undefined,
      retest_result: row.retest_result ?? undefined,
      evidence: excerpt(row.evidence, EXCERPT_LENGTH),
      later_evidence: excerpt(row.later_evidence, EXCERPT_LENGTH),
    }),
};

export const occurrenceTools = [
  tool({
    name: 'list_occurrences',
    description:
      'List the places where findings were seen, with the start of their evidence. get_finding reads one whole.',
    routes: [ALL_PLACES, PLACES],
    input: {
      finding_ids: z.array(findingId).min(1).max(MAX_FINDINGS).optional(),
      state: z.enum(occurrenceStates).optional(),
      q,
      ...paging,
    },
    output: pageOf(place.schema),
    async run({ finding_ids, page, page_size, ...filters }, api, refs) {
      const query = { ...filters, evidence_length };
      if (!finding_ids) {
        const all = await api.call(ALL_PLACES, { query: { ...query, page, page_size } });
        return toPage(all, (row) => place.of(row, row.finding_title));
      }
      const ids = new Set(finding_ids.map(await refs.findings(finding_ids)));
      const sources = [...ids].map(
        (finding_id): PageSource<Occurrence> =>
          (part) =>
            api.call(PLACES, { finding_id, query: { ...query, ...part } }),
      );
      const { rows, total } = await windowOf(sources, (page - 1) * page_size, page_size);
      return toPage({ items: rows, total, page, page_size }, place.of);
    },
  }),
];
