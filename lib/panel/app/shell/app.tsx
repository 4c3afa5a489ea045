import { CustomFieldsContext, useCustomFieldsLoad } from '../data/custom-fields.ts';
import { orgIsSwitched } from '../data/interruptions.ts';
import { OrgSwitched } from './overlays.tsx';
import './shell.css';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { ApiError } from '../../../client/http.ts';
import { api, showOrg } from '../data/client.ts';
import { announce, useAnnouncement } from '../data/events.ts';
import { useLoad } from '../data/load.ts';
import { type Identity, IdentityContext } from '../data/session.ts';
import { useLocation } from '../navigation/location.ts';
import { matchRoute } from '../navigation/routes.ts';
import { Failure } from '../ui/feedback.tsx';
import { routes } from '../views/routes.ts';
import { Frame } from './frame.tsx';
import { SetUp, SignIn, SignInAgain, SignInLayout } from './sign-in.tsx';

async function findIdentity(): Promise<Identity | undefined> {
  // Asking with no cookie would only put a 401 in the console.
  if (!('session' in document.documentElement.dataset)) return undefined;
  return api.call('GET /me').catch((error) => {
    if (error instanceof ApiError && error.status === 401) return undefined;
    throw error;
  });
}

function SignedIn({ first }: { first: Identity }): JSX.Element {
  useMemo(() => showOrg(first.org.id), []);
  const [hasEnded, setEnded] = useState(false);
  useAnnouncement('session-ended', () => setEnded(true));
  const isSwitched = orgIsSwitched.use();
  // A role can change at any time.
  const identity = useLoad(() => api.call('GET /me'), []).data ?? first;
  const customFields = useCustomFieldsLoad();
  function resume({ org }: Identity): void {
    showOrg(org.id);
    setEnded(false);
    announce('changed');
  }
  return (
    <IdentityContext.Provider value={identity}>
      <CustomFieldsContext.Provider value={customFields}>
        <Frame key={identity.user.id} />
      </CustomFieldsContext.Provider>
      {isSwitched && <OrgSwitched org={identity.org} onClose={() => orgIsSwitched.set(false)} />}
      {hasEnded && <SignInAgain previous={identity} onEnter={resume} onClose={() => setEnded(false)} />}
    </IdentityContext.Provider>
  );
}

export function App(): JSX.Element | null {
  const start = useLoad(() => Promise.all([api.call('GET /bootstrap'), findIdentity()]), [], { once: true });
  const [entered, setEntered] = useState<Identity | undefined>(undefined);
  const { path } = useLocation();
  if (!start.data) {
    return start.error ? (
      <SignInLayout title="Parapet cannot start">
        <Failure error={start.error} retry={start.reload} />
      </SignInLayout>
    ) : null;
  }

  const [{ needs_setup, needs_setup_token }, found] = start.data;
  const identity = entered ?? found;
  if (identity) return <SignedIn first={identity} />;
  if (matchRoute(routes, path)?.route.isPublic) return <Frame />;
  if (needs_setup) return <SetUp needsToken={Boolean(needs_setup_token)} onEnter={setEntered} />;
  return <SignIn onEnter={setEntered} />;
}
