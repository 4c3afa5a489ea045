import type { JSX } from 'preact';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import type { EvidenceStore } from './evidence-store.ts';
import { FindingPlaces } from './places/of-finding.tsx';
import { PendingProposals } from './proposals/pending.tsx';
import { Reading } from './reading.tsx';
import { Comments } from './review/comments.tsx';
import { ReviewControls } from './review/controls.tsx';
import type { Finding, FindingVersion } from './versions.ts';

/** Says why the finding is left out of the report. */
function NotInReport({ finding: { id, status, review } }: { finding: Finding }): JSX.Element | null {
  const pentest = usePentest();
  const canEdit = useCanEdit();
  if (status === 'draft') {
    return (
      <Notice>
        <span class="grow">This is a draft. It stays out of the report until someone accepts it.</span>
        {canEdit && <Button href={engagementHref(pentest.id, 'triage', { finding: id })}>Triage it</Button>}
      </Notice>
    );
  }
  if (!pentest.review_required || review === 'approved' || status === 'false_positive') return null;
  return (
    <Notice>This engagement requires review, so it stays out of the report until it is approved.</Notice>
  );
}

/** A finding with its proposals, places and comments. */
export function WholeFinding({
  version,
  store,
}: {
  version: FindingVersion;
  store: EvidenceStore;
}): JSX.Element {
  const canEdit = useCanEdit();
  const { finding } = version;
  return (
    <div class="stack record-width">
      <NotInReport finding={finding} />
      {finding.proposals > 0 && <PendingProposals finding={finding} />}
      <Reading
        finding={finding}
        store={store}
        takesEvidence={canEdit}
        reviewControls={canEdit && <ReviewControls version={version} />}
      >
        <FindingPlaces finding={finding} />
        <Comments findingId={finding.id} />
      </Reading>
    </div>
  );
}
