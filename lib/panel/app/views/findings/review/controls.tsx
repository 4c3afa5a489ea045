import type { JSX } from 'preact';
import { useAction } from '../../../data/action.ts';
import { api } from '../../../data/client.ts';
import { Button } from '../../../ui/button.tsx';
import { Failure } from '../../../ui/feedback.tsx';
import { changeFinding, type Finding, type FindingVersion, requireCurrent } from '../versions.ts';

type Review = Finding['review'];

const MOVES: Record<Review, Partial<Record<Review, string>>> = {
  writing: { in_review: 'Ask for review', approved: 'Approve' },
  in_review: { writing: 'Send back', approved: 'Approve' },
  approved: { in_review: 'Withdraw approval' },
};

export function ReviewControls({ version }: { version: FindingVersion }): JSX.Element {
  const { run, busy, error } = useAction();
  function set(review: Review): Promise<unknown> {
    // An approval is for the version that was read.
    if (review === 'approved') return requireCurrent(changeFinding(version, { review }));
    return api.call('PATCH /findings/{finding_id}', { finding_id: version.finding.id, body: { review } });
  }
  return (
    <div class="row finding-review">
      {Object.entries(MOVES[version.finding.review]).map(([review, label]) => (
        <Button key={label} busy={busy} onClick={() => busy || run(() => set(review as Review))}>
          {label}
        </Button>
      ))}
      <Failure error={error} />
    </div>
  );
}
