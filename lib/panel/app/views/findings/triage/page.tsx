import { CheckCheck } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Occurrence } from '../../../../../tracker/findings/occurrences/schemas.ts';
import { findingStatuses } from '../../../../../tracker/vocabularies.ts';
import { api } from '../../../data/client.ts';
import { useLoad } from '../../../data/load.ts';
import { usePentest } from '../../../data/session.ts';
import { Empty } from '../../../ui/feedback.tsx';
import { Page, Tabs } from '../../../ui/layout.tsx';
import type { ListPage, ListQuery } from '../../../ui/list.tsx';
import { REASON, SEARCH } from '../places/of-finding.tsx';
import { Places } from '../places/places.tsx';
import { Drafts } from './drafts.tsx';
import { Groups } from './groups.tsx';

const NO_DRAFTS = findingStatuses.filter((status) => status !== 'draft').join();

export default function Triage(): JSX.Element {
  const pentest_id = usePentest().id;
  const loadPlaces = (query: ListQuery): Promise<ListPage<Occurrence>> =>
    api.call('GET /pentests/{pentest_id}/occurrences', {
      pentest_id,
      query: { ...query, state: 'proposed', finding_status: NO_DRAFTS },
    });
  const places = useLoad(() => loadPlaces({ page_size: 1, evidence_length: 0 }), []).data?.total;
  const drafts = useLoad(
    () =>
      api.call('GET /pentests/{pentest_id}/findings', {
        pentest_id,
        query: { status: 'draft', page_size: 1 },
      }),
    [],
  ).data?.total;
  const queue = (): JSX.Element => (
    <div class="stack record-width">
      <Places
        load={loadPlaces}
        filters={[SEARCH, REASON]}
        namesFinding
        showsEvidence={() => true}
        empty={
          <Empty icon={CheckCheck} title="No places wait">
            When a scan has news of a finding that was accepted or dismissed, it waits here.
          </Empty>
        }
      />
    </div>
  );
  return (
    <Page title="Triage">
      <Tabs
        tabs={[
          {
            name: 'drafts',
            label: 'Drafts',
            count: drafts,
            render: () => <Drafts waitingPlaces={places ?? 0} />,
          },
          { name: 'places', label: 'Places', count: places, render: queue },
          { name: 'groups', label: 'Suggested groups', render: () => <Groups /> },
        ]}
      />
    </Page>
  );
}
