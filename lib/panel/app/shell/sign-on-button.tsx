import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { useAction } from '../data/action.ts';
import { api } from '../data/client.ts';
import type { Identity } from '../data/session.ts';
import { passwordsAreOn, signInNews, signOn, signOnInNewTab, signOnOffer } from '../data/sign-on.ts';
import { Button } from '../ui/button.tsx';
import { Failure } from '../ui/feedback.tsx';
import { needsCode } from './code-step.tsx';

interface Props {
  /** Whose session has ended. Their page holds work, so they sign in again in a new tab. */
  previous: Identity | undefined;
  onEnter(identity: Identity): void;
  onNeedsCode(): void;
}

/** Shows nothing on a server without a provider. */
export function SignOnButton({ previous, onEnter, onNeedsCode }: Props): JSX.Element | null {
  const { run, busy, error } = useAction('Signing in');
  const offer = signOnOffer.get();
  useEffect(() => {
    const resume = (): unknown =>
      run(() =>
        api.call('GET /me').then(onEnter, (refusal) => {
          if (!needsCode(refusal)) throw refusal;
          onNeedsCode();
        }),
      );
    signInNews.addEventListener('message', resume);
    return () => signInNews.removeEventListener('message', resume);
  });
  if (!offer) return null;
  const start = (): unknown => (previous ? signOnInNewTab(previous.org.id) : signOn({ kind: 'sign-in' }));
  return (
    <div class="form">
      <Failure error={error} />
      <div class="row form-actions">
        <Button
          {...(!passwordsAreOn() && { kind: 'primary', autofocus: true })}
          busy={busy}
          onClick={() => busy || run(start)}
        >
          Sign in with {offer.name}
        </Button>
      </div>
    </div>
  );
}
