import type { JSX } from 'preact';
import { api } from '../../../data/client.ts';
import { useLoad } from '../../../data/load.ts';
import { engagementHref } from '../../../navigation/links.ts';
import { Loaded } from '../../../ui/feedback.tsx';
import { plural } from '../../../ui/format.ts';
import type { Finding } from '../versions.ts';
import { ProposalEntry } from './proposal.tsx';

const SHOWN = 3;

/** The first of a finding's proposals, on its page. */
export function PendingProposals({ finding }: { finding: Finding }): JSX.Element {
  const { id: finding_id, pentest_id, proposals } = finding;
  const load = useLoad(
    () =>
      api.call('GET /pentests/{pentest_id}/proposals', {
        pentest_id,
        query: { finding_id, page_size: SHOWN },
      }),
    [finding_id],
  );
  return (
    <section class="stack finding-section">
      <div class="row">
        <h2 class="grow">{plural(proposals, 'proposal waits', 'proposals wait')}</h2>
        {proposals > SHOWN && <a href={engagementHref(pentest_id, 'proposals', { finding_id })}>See all</a>}
      </div>
      <Loaded load={load}>
        {({ items }) => (
          <ul class="records" aria-label="Proposals">
            {items.map((proposal) => (
              <ProposalEntry key={proposal.id} proposal={proposal} />
            ))}
          </ul>
        )}
      </Loaded>
    </section>
  );
}
