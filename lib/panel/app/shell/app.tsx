import { CustomFieldsContext, useCustomFieldsLoad } from '../data/custom-fields.ts';
import { orgIsSwitched } from '../data/interruptions.ts';
import { OrgSwitched } from './overlays.tsx';
import './shell.css';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { ApiError } from '../../../client/http.ts';
import type { ReplyOf } from '../../../client/tracker.ts';
import { api, showOrg } from '../data/client.ts';
import { announce, useAnnouncement } from '../data/events.ts';
import { useLoad } from '../data/load.ts';
import { type Identity, IdentityContext } from '../data/session.ts';
import { signOnOffer } from '../data/sign-on.ts';
import { useLocation } from '../navigation/location.ts';
import { matchRoute } from '../navigation/routes.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Failure } from '../ui/feedback.tsx';
import { routes } from '../views/routes.ts';
import { CLOSING_CODES } from '../views/second-factor/recovery-codes.tsx';
import { needsCode } from './code-step.tsx';
import { Frame } from './frame.tsx';
import { Invitation } from './invitation.tsx';
import { RequiredFactor } from './required-factor.tsx';
import { SetUp, SignIn, SignInAgain, SignInLayout } from './sign-in.tsx';

async function readBootstrap(): Promise<ReplyOf<'GET /bootstrap'>> {
  const reply = await api.call('GET /bootstrap');
  signOnOffer.set(reply.single_sign_on);
  return reply;
}

async function findIdentity(): Promise<Identity | 'waits-for-code' | undefined> {
  // Asking with no cookie would only put a 401 in the console.
  if (!('session' in document.documentElement.dataset)) return undefined;
  return api.call('GET /me').catch((error) => {
    if (needsCode(error)) return 'waits-for-code' as const;
    if (error instanceof ApiError && error.status === 401) return undefined;
    throw error;
  });
}

function SignedIn({ first }: { first: Identity }): JSX.Element {
  useMemo(() => showOrg(first.org.id), []);
  const [hasEnded, setEnded] = useState(false);
  useAnnouncement('session-ended', () => setEnded(true));
  const [mustEnrol, setMustEnrol] = useState(false);
  useAnnouncement('factor-required', () => setMustEnrol(true));
  const isSwitched = orgIsSwitched.use();
  // A role can change at any time.
  const me = useLoad(() => api.call('GET /me'), []);
  const identity = me.data ?? first;
  const customFields = useCustomFieldsLoad();
  function resume({ org }: Identity): void {
    showOrg(org.id);
    setEnded(false);
    // The new session may have given a code. If not, its first refusal asks again.
    setMustEnrol(false);
    announce('changed');
  }
  return (
    <IdentityContext.Provider value={identity}>
      <CustomFieldsContext.Provider value={customFields}>
        <Frame key={identity.user.id} />
      </CustomFieldsContext.Provider>
      {isSwitched && <OrgSwitched org={identity.org} onClose={() => orgIsSwitched.set(false)} />}
      {mustEnrol && (
        <Dialog title="Set up a second factor" question={CLOSING_CODES} onClose={() => setMustEnrol(false)}>
          <RequiredFactor identity={identity} onDone={() => setMustEnrol(false)} />
        </Dialog>
      )}
      {hasEnded && (
        <SignInAgain
          previous={identity}
          waitsForCode={needsCode(me.error)}
          onEnter={resume}
          onClose={() => setEnded(false)}
        />
      )}
    </IdentityContext.Provider>
  );
}

export function App(): JSX.Element | null {
  const start = useLoad(() => Promise.all([readBootstrap(), findIdentity()]), [], { once: true });
  const [entered, setEntered] = useState<Identity | undefined>(undefined);
  const { path, query } = useLocation();
  if (!start.data) {
    return start.error ? (
      <SignInLayout title="Parapet cannot start">
        <Failure error={start.error} retry={start.reload} />
      </SignInLayout>
    ) : null;
  }

  const [{ needs_setup, needs_setup_token }, found] = start.data;
  const waitsForCode = found === 'waits-for-code';
  const identity = entered ?? (waitsForCode ? undefined : found);
  if (path === '/invitation')
    return <Invitation key={query.token} token={query.token ?? ''} identity={identity} />;
  if (identity?.must_enrol) {
    return (
      <SignInLayout title="Set up a second factor">
        <RequiredFactor identity={identity} onDone={() => setEntered({ ...identity, must_enrol: false })} />
      </SignInLayout>
    );
  }
  if (identity) return <SignedIn first={identity} />;
  if (matchRoute(routes, path)?.route.isPublic) return <Frame />;
  if (needs_setup) return <SetUp needsToken={Boolean(needs_setup_token)} onEnter={setEntered} />;
  return <SignIn waitsForCode={waitsForCode} onEnter={setEntered} />;
}
