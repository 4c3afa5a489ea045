import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { ApiError } from '../../../client/http.ts';
import { labelOf } from '../../../formats/text/words.ts';
import { api } from '../data/client.ts';
import { useLoad } from '../data/load.ts';
import type { Identity } from '../data/session.ts';
import { passwordsAreOn, signOnOffer } from '../data/sign-on.ts';
import { Button } from '../ui/button.tsx';
import { Failure } from '../ui/feedback.tsx';
import { Facts } from '../ui/layout.tsx';
import { Time } from '../ui/status.tsx';
import { NewAccountForm, OwnAccountForm, ProviderForm, SignedInForm } from './invitation-forms.tsx';
import { SignInLayout } from './sign-in.tsx';

type Way = 'session' | 'provider' | 'new' | 'own';

interface Props {
  token: string;
  /** Who is signed in, if anyone. */
  identity: Identity | undefined;
}

/** Where an invitation's link leads. Opening it changes nothing. */
export function Invitation({ token, identity }: Props): JSX.Element | null {
  const offer = useLoad(() => api.call('POST /invitations/preview', { body: { token } }), [], { once: true });
  const provider = signOnOffer.get()?.name;
  const [way, setWay] = useState<Way>(identity ? 'session' : provider ? 'provider' : 'new');
  if (!offer.data) {
    const hasEnded = offer.error instanceof ApiError && offer.error.status === 404;
    return offer.error ? (
      <SignInLayout title="This invitation cannot be opened">
        <Failure error={offer.error} retry={hasEnded ? undefined : offer.reload} />
        <a href="#/">Go to Parapet</a>
      </SignInLayout>
    ) : null;
  }

  const { org, role, access, invited_by, expires_at } = offer.data;
  const ways: [Way, string | false | undefined][] = [
    ['session', identity && `Go on as ${identity.user.username}`],
    ['provider', provider && `Use ${provider}`],
    ['own', passwordsAreOn() && (identity ? 'Use another account' : 'I have an account here')],
    ['new', passwordsAreOn() && (provider ? 'Create an account with a password' : 'Create a new account')],
  ];
  return (
    <SignInLayout title={`Join ${org.name}`}>
      <Facts
        facts={[
          ['Invited by', invited_by],
          ['Role', labelOf(role)],
          ['Engagements', access === 'assigned' && 'Those you are assigned to'],
          ['Link expires', <Time key="expiry" at={expires_at} />],
        ]}
      />
      {way === 'session' && identity && <SignedInForm token={token} username={identity.user.username} />}
      {way === 'provider' && provider && <ProviderForm token={token} provider={provider} />}
      {way === 'new' && <NewAccountForm token={token} />}
      {way === 'own' && <OwnAccountForm token={token} />}
      {ways.map(
        ([other, label]) =>
          label &&
          other !== way && (
            <Button key={other} kind="quiet" onClick={() => setWay(other)}>
              {label}
            </Button>
          ),
      )}
    </SignInLayout>
  );
}
