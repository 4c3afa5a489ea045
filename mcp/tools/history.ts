import type { z } from 'zod';
import type { ItemOf } from '../../lib/client/tracker.ts';
import { view } from '../untrusted.ts';
import { word } from './fields.ts';
import { excerpt } from './paging.ts';

export const REVISIONS = 'GET /findings/{finding_id}/revisions';
export const COMMENTS = 'GET /findings/{finding_id}/comments';
const LINES_SHOWN = 10;
const VALUE_LENGTH = 200;

type Revision = ItemOf<typeof REVISIONS>;

/** A revision or a comment. */
export const event = view({ action: word, created_at: word }, [
  'username',
  'key_name',
  'accepted_by',
  'text',
]);
type Event = z.input<typeof event.schema>;

function brief(value: unknown): string {
  return excerpt(typeof value === 'string' ? value : JSON.stringify(value ?? null), VALUE_LENGTH);
}

export function changeLines(changes: Revision['changes'], total = changes.length): string[] {
  const lines = changes
    .slice(0, LINES_SHOWN)
    .map(({ field, before, after }) => `${field}: ${brief(before)} → ${brief(after)}`);
  return total > lines.length ? [...lines, `and ${total - lines.length} more`] : lines;
}

function describeState(side: Revision['places'][number]['after']): string {
  if (!side) return 'absent';
  const { state, retest_result, own_evidence, note } = side;
  return [state, retest_result, own_evidence && 'edited evidence', note].filter(Boolean).join(', ');
}

export function revisionOf({ detail, changes, places, places_total, ...rest }: Revision): Event {
  const atPlaces = places.map(({ location, before, after, took_later_evidence }) => ({
    field: location ?? 'the affected asset',
    before: describeState(before),
    after: describeState(after) + (took_later_evidence ? ', later evidence' : ''),
  }));
  const text = [...(detail ? [detail] : []), ...changeLines(changes), ...changeLines(atPlaces, places_total)];
  return event.of({ ...rest, text });
}

export function commentOf({ body, ...rest }: ItemOf<typeof COMMENTS>): Event {
  return event.of({ ...rest, action: 'comment', accepted_by: null, text: body });
}
