import type { Act, AuditedCollection } from '../audit/record.ts';
import type { StatusItem } from './statuses.ts';
import type { Tally } from './store-batch.ts';

export const MAX_LISTED_IDS = 20;
/** A refused object's id may be any text. */
const MAX_ID_LENGTH = 300;

/** The status is null when no object was valid. */
export function postAct(
  collection: AuditedCollection,
  statusId: string | null,
  { successes, stored, firstStored }: Omit<Tally, 'failures'>,
  failures: StatusItem[],
): Act {
  const refused = failures.slice(0, MAX_LISTED_IDS).map(({ id }) => id.slice(0, MAX_ID_LENGTH));
  return {
    action: 'objects.post',
    collection,
    details: {
      status_id: statusId,
      new: stored,
      unchanged: successes.length - stored,
      refused: failures.length,
      objects: { new: firstStored, refused },
    },
  };
}
