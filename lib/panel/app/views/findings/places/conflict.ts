import { useState } from 'preact/hooks';
import type { Occurrence } from '../../../../../tracker/findings/occurrences/schemas.ts';
import { api } from '../../../data/client.ts';
import { Outdated } from '../../../data/seen.ts';
import type { ChangePlaces } from './decisions.ts';

export interface ConflictCheck {
  /** The place as it is now, once a save was refused. The dialog shows it, and the next save replaces it. */
  theirs?: Occurrence;
  save: ChangePlaces;
}

/** Saves a dialog's changes to a place, and loads the other version if someone changed the place first. */
export function useConflictCheck(change: ChangePlaces): ConflictCheck {
  const [theirs, setTheirs] = useState<Occurrence | undefined>(undefined);
  const save: ChangePlaces = async (places, changes) => {
    try {
      await change(theirs ? [theirs] : places, changes);
    } catch (error) {
      const [only] = places.length === 1 ? places : [];
      if (!only || !(error instanceof Outdated)) throw error;
      const ids = { finding_id: only.finding_id, occurrence_id: only.id };
      setTheirs(await api.call('GET /findings/{finding_id}/occurrences/{occurrence_id}', ids));
      throw new Error(
        'Not saved: a colleague or an import has changed this place. Compare the two versions. Saving again replaces theirs.',
      );
    }
  };
  return { theirs, save };
}
