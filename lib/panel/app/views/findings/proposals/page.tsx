import { Bot } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Proposal } from '../../../../../tracker/findings/proposals/schemas.ts';
import { api } from '../../../data/client.ts';
import { etagOf } from '../../../data/seen.ts';
import { useCanEdit, usePentest } from '../../../data/session.ts';
import { setQuery, useLocation } from '../../../navigation/location.ts';
import { Button } from '../../../ui/button.tsx';
import { Empty } from '../../../ui/feedback.tsx';
import type { Filter } from '../../../ui/filters.tsx';
import { Page, Tabs } from '../../../ui/layout.tsx';
import { Listing } from '../../../ui/list.tsx';
import { ChangedSinceSelected, SelectAll, SelectionBar } from '../../../ui/select-box.tsx';
import { useSelection } from '../../../ui/selection.ts';
import { Decide } from './decide.tsx';
import { ProposalEntry } from './proposal.tsx';

const KINDS: Record<Proposal['kind'], string> = {
  edit: 'Edit or status',
  occurrences: 'Places',
  merge: 'Merge',
  delete: 'Delete',
  attach: 'New attachment',
  caption: 'Caption',
  detach: 'Delete an attachment',
};
const FILTERS: Filter[] = [{ name: 'kind', label: 'Kind', choices: Object.entries(KINDS) }];

function ProposalList({ status }: { status: Proposal['status'] }): JSX.Element {
  const pentest_id = usePentest().id;
  const isPending = status === 'pending';
  const canDecide = useCanEdit() && isPending;
  const finding_id = Number(useLocation().query.finding_id) || undefined;
  const [shown, setShown] = useState<Proposal[]>([]);
  const selection = useSelection(shown, etagOf);
  const sort = isPending ? 'created_at' : '-created_at';
  return (
    <div class="stack record-width">
      <Listing
        load={(query) =>
          api.call('GET /pentests/{pentest_id}/proposals', {
            pentest_id,
            query: { ...query, status, finding_id, sort },
          })
        }
        inputs={[finding_id]}
        filters={FILTERS}
        actions={
          finding_id && (
            <Button onClick={() => setQuery({ finding_id: undefined })}>Show those of every finding</Button>
          )
        }
        onItems={setShown}
        empty={
          <Empty icon={Bot} title={isPending ? 'No proposals wait' : `No ${status} proposals`}>
            When an agent’s key asks to change a finding that is not its own draft, a person decides here.
          </Empty>
        }
      >
        {(proposals) => (
          <>
            {canDecide && <SelectAll items={shown} selection={selection} />}
            <ul class="records" aria-label="Proposals">
              {proposals.map((proposal) => (
                <ProposalEntry
                  key={proposal.id}
                  proposal={proposal}
                  namesFinding
                  selection={canDecide ? selection : undefined}
                />
              ))}
            </ul>
          </>
        )}
      </Listing>
      {canDecide && selection.items.length > 0 && (
        <SelectionBar count={selection.items.length} onClear={selection.clear}>
          <ChangedSinceSelected selection={selection} nameOf={({ finding_ref }) => finding_ref} />
          <Decide proposals={selection.items} onDecided={selection.clear} />
        </SelectionBar>
      )}
    </div>
  );
}

export default function Proposals(): JSX.Element {
  return (
    <Page title="Proposals">
      <Tabs
        tabs={[
          { name: 'pending', label: 'Waiting', render: () => <ProposalList status="pending" /> },
          { name: 'accepted', label: 'Accepted', render: () => <ProposalList status="accepted" /> },
          { name: 'rejected', label: 'Rejected', render: () => <ProposalList status="rejected" /> },
        ]}
      />
    </Page>
  );
}
