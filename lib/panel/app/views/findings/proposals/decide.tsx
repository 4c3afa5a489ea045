import { Check, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { ApiError } from '../../../../../client/http.ts';
import { inWords } from '../../../../../tracker/findings/field-names.ts';
import type { Proposal } from '../../../../../tracker/findings/proposals/schemas.ts';
import { useAction } from '../../../data/action.ts';
import { api } from '../../../data/client.ts';
import { announce } from '../../../data/events.ts';
import { asSeen, etagOf, seenOf } from '../../../data/seen.ts';
import { usePentest } from '../../../data/session.ts';
import { ActionButton, Button } from '../../../ui/button.tsx';
import { DialogButton, FormDialog } from '../../../ui/dialog.tsx';
import { Failure } from '../../../ui/feedback.tsx';

interface DecideProps {
  proposals: Proposal[];
  /** What accepting would put in the report is not on screen yet. */
  isUnseen?: boolean;
  onDecided?(): void;
}

/** Accept and Reject, for one proposal or many. */
export function Decide({ proposals, isUnseen, onDecided }: DecideProps): JSX.Element {
  const pentest_id = usePentest().id;
  const outdated = proposals.filter((proposal) => proposal.outdated.length > 0);
  async function decide(decision: 'accept' | 'reject', overwrite?: true): Promise<void> {
    // Rejecting does not change the finding, so it needs no version check.
    const seen = decision === 'accept' ? seenOf(proposals, etagOf) : undefined;
    const body = { proposal_ids: proposals.map(({ id }) => id), decision, overwrite, seen };
    await asSeen(api.call('POST /pentests/{pentest_id}/proposals/bulk', { pentest_id, body })).catch(
      (error) => {
        // A refusal means that what is on screen is stale.
        if (error instanceof ApiError) announce('changed');
        throw error;
      },
    );
    onDecided?.();
  }
  const overwriteDialog = (close: () => void): JSX.Element => (
    <FormDialog
      title="Overwrite newer changes?"
      submit="Overwrite"
      danger
      onClose={close}
      onSubmit={() => decide('accept', true)}
    >
      <p>These were changed after the proposal was made. The history keeps what is overwritten.</p>
      <ul>
        {outdated.map((proposal) => (
          <li key={proposal.id}>
            {proposal.finding_ref}: {inWords(proposal.outdated)}
          </li>
        ))}
      </ul>
    </FormDialog>
  );
  // The error is kept here, because the reload after it may replace "Accept" with "Accept and overwrite".
  const { run, busy, error } = useAction('Accepting');
  return (
    <>
      {outdated.length > 0 ? (
        <DialogButton icon={Check} disabled={isUnseen} pinned dialog={overwriteDialog}>
          Accept and overwrite
        </DialogButton>
      ) : (
        <Button
          icon={Check}
          disabled={isUnseen}
          busy={busy}
          onClick={() => busy || run(() => decide('accept'))}
        >
          Accept
        </Button>
      )}
      <ActionButton icon={X} action={() => decide('reject')}>
        Reject
      </ActionButton>
      <Failure error={error} />
    </>
  );
}
