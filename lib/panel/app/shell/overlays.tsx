import { X } from 'lucide-preact';
import type { JSX } from 'preact';
import { switchOrg } from '../data/client.ts';
import { lateFailures, pendingDiscard } from '../data/interruptions.ts';
import type { Identity } from '../data/session.ts';
import { navigate } from '../navigation/location.ts';
import { ActionButton, Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { describeFailure } from '../ui/failure-text.ts';
import { Notice } from '../ui/feedback.tsx';

export function LateFailures(): JSX.Element {
  const failures = lateFailures.use();
  return (
    <div class="late-failures stack">
      {failures.map((failure) => (
        <Notice key={failure} tone="bad">
          <span class="grow">
            <strong>{failure.what} failed.</strong> {describeFailure(failure.error)}
          </span>
          <Button
            kind="quiet"
            icon={X}
            label="Dismiss"
            onClick={() => lateFailures.set(failures.filter((each) => each !== failure))}
          />
        </Notice>
      ))}
    </div>
  );
}

export function DiscardQuestion(): JSX.Element | null {
  const pending = pendingDiscard.use();
  if (!pending) return null;
  const { question, onAgree } = pending;
  const close = (): void => pendingDiscard.set(undefined);
  function agree(): void {
    close();
    onAgree();
  }
  return (
    <Dialog title={question.title} onClose={close}>
      <div class="row form-actions">
        <Button autofocus onClick={close}>
          {question.keep}
        </Button>
        <Button kind="danger" onClick={agree}>
          {question.discard}
        </Button>
      </div>
    </Dialog>
  );
}

/** Over the view, so that the view keeps what was typed into it. */
export function OrgSwitched({ org, onClose }: { org: Identity['org']; onClose(): void }): JSX.Element {
  function follow(): void {
    navigate('#/');
    location.reload();
  }
  return (
    <Dialog title="Another window switched organization" onClose={onClose}>
      <p>
        This window still shows {org.name}, so it can load and save nothing until you switch back. What you
        typed is still here.
      </p>
      <div class="row form-actions">
        <Button onClick={follow}>Open the other one</Button>
        <ActionButton kind="primary" autofocus action={() => switchOrg(org.id)}>
          Switch back to {org.name}
        </ActionButton>
      </div>
    </Dialog>
  );
}
