import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { api } from '../../../data/client.ts';
import { useLoad } from '../../../data/load.ts';
import { Loaded } from '../../../ui/feedback.tsx';
import { formatCount } from '../../../ui/format.ts';
import { PageButtons } from '../../../ui/list.tsx';
import type { Finding } from '../versions.ts';
import { Place } from './place.tsx';
import '../records.css';

const PAGE_SIZE = 10;

interface PreviewProps {
  finding: Finding;
  /** By default, every place that accepting or reopening the finding may confirm. */
  ids?: number[];
  onShown?(): void;
}

/** Places with their evidence, to read before a decision. Give it the version as its key: it loads once. */
export function PlacesPreview({ finding, ids, onShown }: PreviewProps): JSX.Element {
  const [page, setPage] = useState(1);
  const start = (page - 1) * PAGE_SIZE;
  const query = ids
    ? { id: ids.slice(start, start + PAGE_SIZE).join() }
    : { page, state: finding.status === 'draft' ? 'proposed,confirmed,fixed' : undefined };
  const load = useLoad(
    () =>
      api.call('GET /findings/{finding_id}/occurrences', {
        finding_id: finding.id,
        query: { ...query, page_size: PAGE_SIZE },
      }),
    [page],
    { once: true },
  );
  useEffect(() => load.data && onShown?.(), [load.data]);
  const total = ids?.length ?? load.data?.total ?? 0;
  const end = Math.min(total, start + PAGE_SIZE);
  return (
    <Loaded load={load}>
      {({ items }) => (
        <>
          <ul class="records" aria-label="Places">
            {items.map((place) => (
              <Place key={place.id} place={place} namesFinding={false} showsEvidence />
            ))}
          </ul>
          {total > PAGE_SIZE && (
            <div class="row pager">
              <span class="muted grow">
                Places {formatCount(start + 1)}–{formatCount(end)} of {formatCount(total)}
              </span>
              <PageButtons noun="places" page={page} pages={Math.ceil(total / PAGE_SIZE)} onPage={setPage} />
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}
