import type { JSX } from 'preact';
import { useAction } from '../../data/action.ts';
import { api } from '../../data/client.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { Button } from '../../ui/button.tsx';
import { Failure } from '../../ui/feedback.tsx';
import { Card } from '../../ui/layout.tsx';

export function ReviewSetting(): JSX.Element {
  const { id: pentest_id, review_required } = usePentest();
  const { run, busy, error } = useAction('Changing the need for review');
  const toggle = (): Promise<unknown> =>
    api.call('PATCH /pentests/{pentest_id}', { pentest_id, body: { review_required: !review_required } });
  const button = useCanEdit() && (
    <Button busy={busy} onClick={() => busy || run(toggle)}>
      {review_required ? 'Stop requiring review' : 'Require review'}
    </Button>
  );
  return (
    <Card title="Review" actions={button}>
      <p aria-live="polite">
        {review_required
          ? 'Review is required: only approved findings are delivered.'
          : 'Review is optional: the report has every accepted finding, approved or not.'}
      </p>
      <Failure error={error} />
    </Card>
  );
}
