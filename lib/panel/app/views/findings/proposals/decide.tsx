import { Check, X } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Proposal } from '../../../../../tracker/findings/proposals/schemas.ts';
import { api } from '../../../data/api.ts';
import { announce } from '../../../data/events.ts';
import { usePentest } from '../../../data/session.ts';
import { ActionButton } from '../../../ui/button.tsx';
import { DialogButton, FormDialog } from '../../../ui/dialog.tsx';

/** Accept and Reject, for one proposal or many. */
export function Decide({ proposals, onDecided }: { proposals: Proposal[]; onDecided?(): void }): JSX.Element {
  const pentest_id = usePentest().id;
  const outdated = proposals.filter((proposal) => proposal.outdated.length > 0);
  async function decide(decision: 'accept' | 'reject', overwrite?: true): Promise<void> {
    const body = { proposal_ids: proposals.map(({ id }) => id), decision, overwrite };
    await api.call('POST /pentests/{pentest_id}/proposals/bulk', { pentest_id, body }).catch((error) => {
      // A refusal means that what is on screen is stale.
      announce('changed');
      throw error;
    });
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
            {proposal.finding_ref}: {proposal.outdated.join(', ')}
          </li>
        ))}
      </ul>
    </FormDialog>
  );
  return (
    <>
      {outdated.length > 0 ? (
        <DialogButton icon={Check} dialog={overwriteDialog}>
          Accept and overwrite
        </DialogButton>
      ) : (
        <ActionButton icon={Check} action={() => decide('accept')}>
          Accept
        </ActionButton>
      )}
      <ActionButton icon={X} action={() => decide('reject')}>
        Reject
      </ActionButton>
    </>
  );
}
