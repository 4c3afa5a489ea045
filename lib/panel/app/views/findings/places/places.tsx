import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Occurrence } from '../../../../../tracker/findings/occurrences/schemas.ts';
import { api } from '../../../data/client.ts';
import { asSeen, etagOf, Outdated, seenOf } from '../../../data/seen.ts';
import { useCanEdit, usePentest } from '../../../data/session.ts';
import { useLocation } from '../../../navigation/location.ts';
import { ActionButton } from '../../../ui/button.tsx';
import { Notice } from '../../../ui/feedback.tsx';
import type { Filter } from '../../../ui/filters.tsx';
import { formatCount } from '../../../ui/format.ts';
import { Listing, type ListPage, type ListQuery } from '../../../ui/list.tsx';
import { ChangedSinceSelected, SelectAll } from '../../../ui/select-box.tsx';
import { useSelection } from '../../../ui/selection.ts';
import { PlacesBar } from './bar.tsx';
import { type ChangePlaces, nameOf, type PlaceChanges } from './decisions.ts';
import { Place } from './place.tsx';
import '../records.css';

const PAGE_SIZE = 25;
const MAX_PAGE_SIZE = 500;
/** The most places that the server changes in one call. */
const MAX_AT_ONCE = 5000;

export interface PlacesProps {
  load(query: ListQuery): Promise<ListPage<Occurrence>>;
  filters: Filter[];
  empty: ComponentChildren;
  namesFinding?: boolean;
  showsEvidence(place: Occurrence, total: number): boolean;
  /** The version of their finding. They are loaded again for each. */
  version?: string;
  /** With the `version` for which they were loaded. */
  onShown?(total: number, version?: string): void;
  /** Wraps each change, so that triage can record it for its undo. */
  around?(change: () => Promise<unknown>): Promise<unknown>;
}

/** Changes places, unless one has changed since it was loaded. */
function sendChanges(pentest_id: number, places: Occurrence[], changes: PlaceChanges): Promise<unknown> {
  const [only] = places.length === 1 ? places : [];
  if (only) {
    return asSeen(
      api.call('PATCH /findings/{finding_id}/occurrences/{occurrence_id}', {
        finding_id: only.finding_id,
        occurrence_id: only.id,
        body: changes,
        headers: { 'If-Match': `"${only.etag}"` },
      }),
    );
  }
  const body = { ...changes, occurrence_ids: places.map(({ id }) => id), seen: seenOf(places, etagOf) };
  return asSeen(api.call('POST /pentests/{pentest_id}/occurrences/bulk', { pentest_id, body }));
}

/** A page of places, to decide on one at a time or together. */
export function Places({
  load,
  filters,
  empty,
  namesFinding = false,
  showsEvidence,
  version,
  onShown,
  around = (change) => change(),
}: PlacesProps): JSX.Element {
  const pentest_id = usePentest().id;
  const canEdit = useCanEdit();
  const [[shown, total], setPage] = useState<[Occurrence[], number]>([[], 0]);
  const selection = useSelection(shown, etagOf);
  // The places of other pages are selected only when asked for, and only until the selection or a filter changes.
  const [everything, setEverything] = useState<Occurrence[] | undefined>(undefined);
  const address = JSON.stringify(useLocation().query);
  useLayoutEffect(() => setEverything(undefined), [address]);
  const asked = useRef<ListQuery>({});
  const loadedFor = useRef(version);
  const selected = everything ?? selection.items;

  async function selectEverything(): Promise<void> {
    const query = asked.current;
    const places: Occurrence[] = [];
    for (let page = 1; (page - 1) * MAX_PAGE_SIZE < Math.min(total, MAX_AT_ONCE); page++)
      places.push(...(await load({ ...query, page, page_size: MAX_PAGE_SIZE, evidence_length: 1 })).items);
    const asTicked = (place: Occurrence): Occurrence =>
      selection.items.find(({ id }) => id === place.id) ?? place;
    if (JSON.stringify(query) === JSON.stringify(asked.current)) setEverything(places.map(asTicked));
  }

  // An error is shown beside its button, but the button disappears when someone else has decided on the place.
  const [refused, setRefused] = useState<Occurrence | undefined>(undefined);
  const isDecided =
    refused &&
    !shown.some(
      ({ id, state, waiting }) => id === refused.id && state === refused.state && waiting === refused.waiting,
    );
  useLayoutEffect(() => setRefused(undefined), [address]);

  const change: ChangePlaces = async (places, changes) => {
    setRefused(undefined);
    try {
      await around(() => sendChanges(pentest_id, places, changes));
    } catch (error) {
      if (error instanceof Outdated) {
        setEverything(undefined);
        if (places.length === 1) setRefused(places[0]);
      }
      throw error;
    }
  };

  const canSelect = canEdit && total > 1;
  return (
    <>
      {isDecided && (
        <Notice tone="bad">
          Someone else decided on {nameOf(refused)} first, so your change was not made.
        </Notice>
      )}
      <Listing
        load={async (query) => {
          asked.current = query;
          const page = await load({ ...query, page_size: PAGE_SIZE });
          loadedFor.current = version;
          return page;
        }}
        inputs={[version]}
        filters={filters}
        empty={empty}
        onItems={(items, count) => {
          setPage([items, count ?? 0]);
          if (count !== undefined) onShown?.(count, loadedFor.current);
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
                  change={canEdit ? change : undefined}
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
        <PlacesBar places={selected} change={change} onClear={selection.clear}>
          <ChangedSinceSelected selection={selection} nameOf={nameOf} />
          {!everything && selected.length === shown.length && total > shown.length && (
            <ActionButton kind="quiet" action={selectEverything}>
              {total > MAX_AT_ONCE
                ? `Select the first ${formatCount(MAX_AT_ONCE)}`
                : `Select all ${formatCount(total)}`}
            </ActionButton>
          )}
        </PlacesBar>
      )}
    </>
  );
}
