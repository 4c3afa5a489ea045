import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Occurrence } from '../../../../../tracker/findings/occurrences/schemas.ts';
import { api } from '../../../data/api.ts';
import { useCanEdit, usePentest } from '../../../data/session.ts';
import { usePlace } from '../../../navigation/location.ts';
import { ActionButton } from '../../../ui/button.tsx';
import type { Filter } from '../../../ui/filters.tsx';
import { formatCount } from '../../../ui/format.ts';
import { Listing, type ListPage, type ListQuery } from '../../../ui/list.tsx';
import { SelectAll } from '../../../ui/select-box.tsx';
import { useSelection } from '../../../ui/selection.ts';
import { PlacesBar } from './bar.tsx';
import type { ChangePlaces } from './decisions.ts';
import { Place } from './place.tsx';
import '../records.css';

const PAGE_SIZE = 25;
const LARGEST_PAGE = 500;
/** What the server changes in one call. */
const MOST_AT_ONCE = 5000;

interface PlacesProps {
  load(query: ListQuery): Promise<ListPage<Occurrence>>;
  filters: Filter[];
  empty: ComponentChildren;
  namesFinding?: boolean;
  showsEvidence(place: Occurrence, total: number): boolean;
  onShown?(total: number): void;
  onChanged?(): Promise<void>;
}

/** A page of places, to decide on one at a time or together. */
export function Places({
  load,
  filters,
  empty,
  namesFinding = false,
  showsEvidence,
  onShown,
  onChanged,
}: PlacesProps): JSX.Element {
  const pentest_id = usePentest().id;
  const canEdit = useCanEdit();
  const [[shown, total], setPage] = useState<[Occurrence[], number]>([[], 0]);
  const selection = useSelection(shown);
  // The places of other pages are selected only when asked for, and only until the selection or a filter changes.
  const [everything, setEverything] = useState<Occurrence[] | undefined>(undefined);
  const address = JSON.stringify(usePlace().query);
  useLayoutEffect(() => setEverything(undefined), [address]);
  const asked = useRef<ListQuery>({});
  const selected = everything ?? selection.items;

  async function selectEverything(): Promise<void> {
    const query = asked.current;
    const places: Occurrence[] = [];
    for (let page = 1; (page - 1) * LARGEST_PAGE < Math.min(total, MOST_AT_ONCE); page++)
      places.push(...(await load({ ...query, page, page_size: LARGEST_PAGE, evidence_length: 1 })).items);
    if (JSON.stringify(query) === JSON.stringify(asked.current)) setEverything(places);
  }

  const change: ChangePlaces = async (places, changes) => {
    const [only] = places.length === 1 ? places : [];
    if (only) {
      const ids = { finding_id: only.finding_id, occurrence_id: only.id };
      await api.call('PATCH /findings/{finding_id}/occurrences/{occurrence_id}', { ...ids, body: changes });
    } else {
      const body = { ...changes, occurrence_ids: places.map(({ id }) => id) };
      await api.call('POST /pentests/{pentest_id}/occurrences/bulk', { pentest_id, body });
    }
    await onChanged?.();
  };

  const canSelect = canEdit && total > 1;
  return (
    <>
      <Listing
        load={(query) => {
          asked.current = query;
          return load({ ...query, page_size: PAGE_SIZE });
        }}
        filters={filters}
        empty={empty}
        onItems={(items, count) => {
          setPage([items, count ?? 0]);
          if (count !== undefined) onShown?.(count);
        }}
      >
        {(places, count) => (
          <>
            {canSelect && <SelectAll items={shown} selection={selection} />}
            <ul class="records" aria-label="Places">
              {places.map((place) => (
                <Place
                  key={place.id}
                  place={place}
                  change={change}
                  selection={canSelect ? selection : undefined}
                  namesFinding={namesFinding}
                  showsEvidence={showsEvidence(place, count)}
                />
              ))}
            </ul>
          </>
        )}
      </Listing>
      {canSelect && selected.length > 0 && (
        <PlacesBar
          places={selected}
          change={(...request) => change(...request).then(selection.clear)}
          onClear={selection.clear}
        >
          {!everything && selected.length === shown.length && total > shown.length && (
            <ActionButton kind="quiet" action={selectEverything}>
              {total > MOST_AT_ONCE
                ? `Select the first ${formatCount(MOST_AT_ONCE)}`
                : `Select all ${formatCount(total)}`}
            </ActionButton>
          )}
        </PlacesBar>
      )}
    </>
  );
}
