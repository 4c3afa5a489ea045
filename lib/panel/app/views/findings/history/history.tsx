import { History as HistoryIcon, Undo2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Revision } from '../../../../../tracker/findings/history/schemas.ts';
import { api } from '../../../data/client.ts';
import { useCanEdit } from '../../../data/session.ts';
import { Button } from '../../../ui/button.tsx';
import { DialogButton, FormDialog } from '../../../ui/dialog.tsx';
import { Empty } from '../../../ui/feedback.tsx';
import { formatCount, plural } from '../../../ui/format.ts';
import { Listing } from '../../../ui/list.tsx';
import { Time } from '../../../ui/status.tsx';
import { Author } from '../author.tsx';
import { FieldChanges } from '../field-changes.tsx';
import { type FindingVersion, requireCurrent, restoreFinding } from '../versions.ts';
import { headlineOf } from './headline.ts';
import { placeChanges } from './place-changes.ts';

const PAGE_SIZE = 20;
const PLACE_CHANGES_AT_FIRST = 5;

function Restore({ revision, current }: { revision: Revision; current: FindingVersion }): JSX.Element {
  const dialog = (close: () => void): JSX.Element => (
    <FormDialog
      title="Restore the version before this change?"
      submit="Restore"
      onClose={close}
      onSubmit={() => requireCurrent(restoreFinding(current, revision.id))}
    >
      <p>
        This change and all later ones are taken back, in the write-up and in its places. Attachments stay as
        they are. The history keeps today’s version, so you can return to it.
      </p>
    </FormDialog>
  );
  return (
    <DialogButton kind="quiet" icon={Undo2} pinned dialog={dialog}>
      Restore the version before
    </DialogButton>
  );
}

function Entry({ revision, current }: { revision: Revision; current?: FindingVersion }): JSX.Element {
  const canEdit = useCanEdit();
  const [showsAll, setShowsAll] = useState(false);
  const { action, accepted_by, changes, places, places_total } = revision;
  const ofPlaces = placeChanges(revision);
  const isCut = !showsAll && ofPlaces.length > PLACE_CHANGES_AT_FIRST;
  return (
    <li>
      <div class="row record-actions">
        <div class="row record-name">
          <strong>{headlineOf(revision)}</strong>
          <span class="muted">
            <Author {...revision} />
            {accepted_by && `, accepted by ${accepted_by}`} · <Time at={revision.created_at} />
          </span>
        </div>
        {canEdit && current && <Restore revision={revision} current={current} />}
      </div>
      <FieldChanges
        changes={[...changes, ...(isCut ? ofPlaces.slice(0, PLACE_CHANGES_AT_FIRST) : ofPlaces)]}
      />
      {action === 'occurrences' && changes.length + places_total === 0 && (
        <small>What a later scan offered was declined.</small>
      )}
      {isCut && (
        <div class="row record-actions">
          <Button onClick={() => setShowsAll(true)}>
            Show more of {plural(places_total, 'changed place')}
          </Button>
        </div>
      )}
      {!isCut && places_total > places.length && (
        <small>
          The first {places.length} of {formatCount(places_total)} changed places
        </small>
      )}
    </li>
  );
}

/** A deleted finding has no `current` version. */
export function History({
  findingId,
  current,
}: {
  findingId: number;
  current?: FindingVersion;
}): JSX.Element {
  return (
    <div class="record-width">
      <Listing
        load={(query) =>
          api.call('GET /findings/{finding_id}/revisions', {
            finding_id: findingId,
            query: { ...query, page_size: PAGE_SIZE },
          })
        }
        empty={
          <Empty icon={HistoryIcon} title="No changes yet">
            Every change keeps the version before it.
          </Empty>
        }
      >
        {(revisions) => (
          <ul class="records" aria-label="History">
            {revisions.map((revision) => (
              <Entry key={revision.id} revision={revision} current={current} />
            ))}
          </ul>
        )}
      </Listing>
    </div>
  );
}
