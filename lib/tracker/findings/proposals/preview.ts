import { digest } from '../../../core/secrets.ts';
import type { Sql } from '../../../platform/db.ts';
import { changesBetween, pathOf } from '../../fields/values.ts';
import { MARKDOWN_FIELDS } from '../../vocabularies.ts';
import type { FindingAction } from '../actions.ts';
import { inWords } from '../field-names.ts';
import type { FieldChange } from '../history/schemas.ts';
import { readOccurrences } from '../occurrences/reading.ts';
import type { OccurrenceChanges } from '../occurrences/schemas.ts';
import { getFindingRow } from '../row.ts';
import type { Finding, FindingChanges } from '../schemas.ts';
import { getFinding, toColumns } from '../service.ts';

/** The most places that one proposal's preview lists. */
const MAX_PLACES_SHOWN = 200;

export interface Preview {
  summary: string;
  changes: FieldChange[];
  /** What would be lost without being listed, and so makes the proposal outdated when it changes. */
  unlisted?: FieldChange[];
}

const STATUS_VERBS: Record<Finding['status'], string> = {
  open: 'Report it as open',
  draft: 'Make it a draft',
  fixed: 'Mark it as fixed',
  accepted_risk: 'Mark it as an accepted risk',
  false_positive: 'Dismiss it as a false positive',
};

async function previewEdit(sql: Sql, findingId: number, changes: FindingChanges): Promise<Preview> {
  const finding = await getFinding(sql, findingId);
  const { status, retest_result, review, locations, fields = {} } = changes;
  const columns = {
    status,
    retest_result,
    review,
    locations,
    ...(await toColumns(sql, finding.pentest_id, finding, changes)),
  };
  const listed: FieldChange[] = Object.entries(columns)
    .map(([field, after]) => ({ field, before: finding[field as keyof Finding], after }))
    .filter(({ field, before, after }) => field in changes || (after !== undefined && before !== after));
  const custom = Object.keys(fields);
  listed.push(...changesBetween(finding.fields, fields, custom));
  const others = [
    ...Object.keys(changes).filter((field) => field !== 'status' && field !== 'fields'),
    ...custom.map(pathOf),
  ];
  const parts = [status && STATUS_VERBS[status], others.length > 0 && `Change ${inWords(others)}`];
  const publishes = finding.status === 'draft' && status && status !== 'draft' && status !== 'false_positive';
  const places = locations ?? finding.locations;
  const more = places.length > MAX_PLACES_SHOWN ? [`and ${places.length - MAX_PLACES_SHOWN} more`] : [];
  const accepted = {
    field: 'places that it accepts',
    before: [],
    after: [...places.slice(0, MAX_PLACES_SHOWN), ...more],
  };
  return {
    summary: parts.filter(Boolean).join('. '),
    changes: publishes && places.length > 0 ? [...listed, accepted] : listed,
  };
}

async function previewPlaces(
  sql: Sql,
  pentestId: number,
  ids: number[],
  changes: OccurrenceChanges,
): Promise<Preview> {
  const places = await readOccurrences(sql, pentestId, ids.slice(0, MAX_PLACES_SHOWN));
  const counted = ids.length === 1 ? '1 place' : `${ids.length} places`;
  const excluded = places.filter(({ out_of_scope }) => out_of_scope).length;
  return {
    summary: `Change ${inWords(Object.keys(changes))} of ${counted}${excluded > 0 ? ` (${excluded} out of scope)` : ''}`,
    changes: places.flatMap((place) =>
      Object.entries(changes).flatMap(([name, after]): FieldChange[] => {
        const at = ` at ${place.location ?? 'the affected asset'}`;
        if (name !== 'later_evidence')
          return [{ field: name + at, before: place[name as keyof OccurrenceChanges], after }];
        const taken = after === 'accept' ? place.later_evidence : null;
        return [{ field: `evidence${at}`, before: place.evidence, after: taken ?? place.evidence }];
      }),
    ),
  };
}

/** What an action would do to the finding as it is now. */
export async function previewOf(
  sql: Sql,
  pentestId: number,
  findingId: number,
  action: FindingAction,
): Promise<Preview> {
  switch (action.kind) {
    case 'edit':
      return previewEdit(sql, findingId, action.changes);
    case 'occurrences':
      return previewPlaces(sql, pentestId, action.ids, action.changes);
    case 'delete': {
      const finding = await getFindingRow(sql, findingId);
      const unlisted = (['title', ...MARKDOWN_FIELDS, 'fields'] as const).map((field) => ({
        field,
        before: finding[field],
        after: undefined,
      }));
      return { summary: 'Delete it', changes: [], unlisted };
    }
    case 'merge': {
      const sources = await sql<{ ref: string; title: string }[]>`
        select ref, title from tracker_findings where id = any(${action.from}::bigint[]) order by id`;
      const after = sources.map(({ ref, title }) => `${ref} ${title}`);
      return {
        summary: `Merge ${after.length} ${after.length === 1 ? 'finding' : 'findings'} into it`,
        changes: [{ field: 'merged', before: [], after }],
      };
    }
    case 'attach': {
      const { name, caption } = action.file;
      return {
        summary: `Attach ${name}`,
        changes: caption ? [{ field: 'caption', before: null, after: caption }] : [],
      };
    }
    default: {
      const [{ name, caption } = { name: 'an attachment that is gone', caption: null }] = await sql<
        { name: string; caption: string | null }[]
      >`select name, caption from tracker_attachments where id = ${action.attachment_id}`;
      if (action.kind === 'detach') return { summary: `Delete ${name}`, changes: [] };
      return {
        summary: `Change the caption of ${name}`,
        changes: [{ field: 'caption', before: caption, after: action.caption }],
      };
    }
  }
}

/** Stored as digests, because a field's name or value can hold imported text, which an undo must be able to erase. */
function digestsOf({ field, before }: FieldChange): [field: string, value: string] {
  return [digest(field).slice(0, 16), digest(JSON.stringify(before)).slice(0, 16)];
}

export function baseOf({ changes, unlisted = [] }: Preview): Record<string, string> {
  return Object.fromEntries([...changes, ...unlisted].map(digestsOf));
}

/** The fields where accepting would overwrite something that the proposer never saw. */
export function outdatedIn({ changes, unlisted = [] }: Preview, base: Record<string, string>): string[] {
  return [...changes, ...unlisted]
    .filter((change) => {
      const [field, now] = digestsOf(change);
      return (base[field] ?? now) !== now && JSON.stringify(change.before) !== JSON.stringify(change.after);
    })
    .map(({ field }) => field);
}
