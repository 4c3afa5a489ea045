import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { occurrenceStates } from '../../../../../tracker/vocabularies.ts';
import { api } from '../../../data/client.ts';
import { useLocation } from '../../../navigation/location.ts';
import type { Filter } from '../../../ui/filters.tsx';
import { plural } from '../../../ui/format.ts';
import { Badge } from '../../../ui/status.tsx';
import type { Finding } from '../versions.ts';
import { REASON_LABELS } from './decisions.ts';
import { Places, type PlacesProps } from './places.tsx';

/** Up to this many places are shown with their evidence open and without filters. */
const FEW = 4;

export const SEARCH: Filter = { name: 'q', label: 'Search places' };
export const REASON: Filter = {
  name: 'waiting',
  label: 'Reason to wait',
  choices: Object.entries(REASON_LABELS),
};
const FILTERS: Filter[] = [SEARCH, { name: 'state', label: 'State', choices: occurrenceStates }, REASON];

interface FindingPlacesProps extends Pick<PlacesProps, 'version' | 'around'> {
  finding: Finding;
  /** In triage the URL's filters apply to the drafts, so the places get none. */
  inTriage?: boolean;
  onShown?(version?: string): void;
}

export function FindingPlaces({ finding, inTriage, onShown, ...rest }: FindingPlacesProps): JSX.Element {
  const { query: address } = useLocation();
  const [most, setMost] = useState(0);
  const hasFilters = !inTriage && (most > FEW || FILTERS.some(({ name }) => address[name]));
  return (
    <section class="stack finding-section">
      <div class="row">
        <h2>Places</h2>
        {finding.waiting > 0 && finding.status !== 'draft' && (
          <Badge tone="warn">{plural(finding.waiting, 'waits', 'wait')}</Badge>
        )}
      </div>
      <Places
        load={(query) =>
          api.call('GET /findings/{finding_id}/occurrences', {
            finding_id: finding.id,
            query: { ...query, sort: undefined },
          })
        }
        filters={hasFilters ? FILTERS : []}
        empty={<p class="muted">It has no places.</p>}
        showsEvidence={({ waiting }, total) => Boolean(inTriage || waiting) || total <= FEW}
        onShown={(total, version) => {
          setMost(Math.max(most, total));
          onShown?.(version);
        }}
        {...rest}
      />
    </section>
  );
}
