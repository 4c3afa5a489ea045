import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { reloadAt } from '../data/client.ts';
import { type Arrival, finishSignOn, signInNews, signOn } from '../data/sign-on.ts';
import { ActionButton, Button } from '../ui/button.tsx';
import { Failure, Notice } from '../ui/feedback.tsx';
import { SignInLayout } from './sign-in.tsx';

/** The page that the provider sends people back to. It hands over to the panel, or says why it cannot. */
export function SignOnArrival({ purpose, hash, response }: Arrival): JSX.Element {
  const [error, setError] = useState<unknown>(undefined);
  const [isResumed, setResumed] = useState(false);
  async function arrive(): Promise<void> {
    if (response === undefined) return signOn(purpose);
    await finishSignOn(purpose, response);
    if (purpose.kind !== 'resume') return reloadAt(purpose.kind === 'join' ? '#/' : hash);
    signInNews.postMessage(null);
    setResumed(true);
    window.close();
  }
  useEffect(() => void arrive().catch(setError), []);

  if (isResumed) {
    return (
      <SignInLayout title="Go back to your work">
        <Notice tone="good">Close this tab, and go on in the one that you came from.</Notice>
      </SignInLayout>
    );
  }
  if (!error) {
    return (
      <SignInLayout title="Single sign-on">
        <output class="loading">Waiting for the identity provider…</output>
      </SignInLayout>
    );
  }
  return (
    <SignInLayout title={purpose.kind === 'link' ? 'The account was not linked' : 'You were not signed in'}>
      <Failure error={error} />
      <div class="row">
        <Button kind="primary" autofocus onClick={() => reloadAt(hash)}>
          Back to Parapet
        </Button>
        {purpose.kind !== 'link' && (
          <ActionButton action={() => signOn(purpose, { hash, askAgain: true })}>
            Try another account
          </ActionButton>
        )}
      </div>
    </SignInLayout>
  );
}
