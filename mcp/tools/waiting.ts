import { z } from 'zod';
import type { ItemOf } from '../../lib/client/tracker.ts';
import { findingStatuses } from '../../lib/tracker/vocabularies.ts';
import { MAX_UNCUT_CHARACTERS, shownLength } from '../size-cap.ts';
import { tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { counts, number, word } from './fields.ts';
import { ALL_PLACES, place } from './occurrences.ts';
import { excerpt, offset } from './paging.ts';
import { type PageSource, windowOf } from './window.ts';

const GROUPS = 'GET /pentests/{pentest_id}/findings/groups';
const FINDINGS = 'GET /pentests/{pentest_id}/findings';
/** More than fit in a result. */
const ROWS_READ = 250;
const PLACES_SHOWN = 3;
const PLACE_LENGTH = 100;
/** For the totals and the names of the lists. */
const FRAME_CHARACTERS = 200;
const NOT_DRAFTS = findingStatuses.filter((status) => status !== 'draft').join();

const group = view({ reason: word, into: word, from: z.array(word) }, ['label', 'not_drafts']);
const draft = view(
  { ref: word, severity: word, more_places: number.optional(), proposals: number.optional() },
  ['title', 'places'],
);
const lists = z.object({
  groups: z.array(group.schema),
  drafts: z.array(draft.schema),
  places: z.array(place.schema),
});
type Lists = z.input<typeof lists>;
type Entry = [list: keyof Lists, row: object];

function groupOf({ findings, ...rest }: ItemOf<typeof GROUPS>): Entry {
  const [into = '', ...from] = findings.map(({ ref }) => ref);
  // The list of drafts has the other titles.
  const not_drafts = findings.flatMap(({ ref, title, status }) =>
    status === 'draft' ? [] : `${ref} ${title}`,
  );
  return ['groups', group.of({ ...rest, into, from, not_drafts })];
}

function draftOf({ locations, affected_asset, proposals, ...rest }: ItemOf<typeof FINDINGS>): Entry {
  const all = locations.length > 0 || !affected_asset ? locations : [affected_asset];
  const places = all.slice(0, PLACES_SHOWN).map((location) => excerpt(location, PLACE_LENGTH));
  const more_places = all.length - places.length || undefined;
  return ['drafts', draft.of({ ...rest, places, more_places, proposals: proposals || undefined })];
}

function entries<Row>(source: PageSource<Row>, show: (row: Row) => Entry): PageSource<Entry> {
  return async (query) => {
    const { items, total } = await source(query);
    return { items: items.map(show), total };
  };
}

export const waitingTools = [
  tool({
    name: 'list_waiting',
    description:
      'Start triage here. Lists suggested merges, then every draft in brief, then the waiting places of other findings. Follow next_offset to the end.',
    routes: [GROUPS, FINDINGS, ALL_PLACES],
    input: { offset },
    output: { ...lists.shape, totals: counts, next_offset: number.optional() },
    async run({ offset: start }, api) {
      const waiting = { state: 'proposed', finding_status: NOT_DRAFTS, evidence_length: 0 };
      const sources = [
        entries((query) => api.call(GROUPS, { query }), groupOf),
        entries((query) => api.call(FINDINGS, { query: { ...query, status: 'draft' } }), draftOf),
        entries(
          (query) => api.call(ALL_PLACES, { query: { ...query, ...waiting } }),
          (row) => ['places', place.of(row, row.finding_title)],
        ),
      ];
      const { rows, totals, total } = await windowOf(sources, start, ROWS_READ);

      // A result takes as many rows as fit, so that no page size has to be guessed.
      const shown: Lists = { groups: [], drafts: [], places: [] };
      let room = MAX_UNCUT_CHARACTERS - FRAME_CHARACTERS;
      let end = start;
      for (const [list, row] of rows) {
        room -= shownLength(row) + 1;
        if (room < 0 && end > start) break;
        shown[list].push(row as never);
        end++;
      }
      const [groups = 0, drafts = 0, places = 0] = totals;
      return { ...shown, totals: { groups, drafts, places }, ...(end < total && { next_offset: end }) };
    },
  }),
];
