import './exchange.css';
import { LogOut, Radar } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useAnnouncement } from '../../data/events.ts';
import { useLoad } from '../../data/load.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Empty, Loaded } from '../../ui/feedback.tsx';
import { TextField } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { Card, Page } from '../../ui/layout.tsx';
import { currentSession, exchangeIsServed, keepSession, signIn, type TaxiiSession } from './connection.ts';

function SignInForm({ username }: { username?: string }): JSX.Element {
  return (
    <Form submit="Sign in" onSubmit={(entries) => signIn(entries.text('username'), entries.text('password'))}>
      <TextField
        label="TAXII username"
        name="username"
        required
        defaultValue={username}
        autocomplete="section-taxii username"
      />
      <TextField
        label="TAXII password"
        name="password"
        type="password"
        required
        autocomplete="section-taxii current-password"
      />
    </Form>
  );
}

function SignInPage(): JSX.Element {
  return (
    <Page title="Intelligence">
      <Loaded load={useLoad(exchangeIsServed, [], { once: true })}>
        {(isServed) =>
          isServed ? (
            <div class="exchange-sign-in">
              <Card title="Sign in to the TAXII exchange">
                <p class="muted">
                  The exchange has its own accounts, apart from the tracker's. A new server prints its first
                  one when it starts, and <code>taxii-cli</code> can add more.
                </p>
                <SignInForm />
              </Card>
            </div>
          ) : (
            <Empty icon={Radar} title="This server runs without the TAXII exchange">
              It was started with the tracker only.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

export function SignOutButton(): JSX.Element {
  return (
    <Button icon={LogOut} onClick={() => keepSession(null)}>
      Sign out of TAXII
    </Button>
  );
}

/** Asks for a TAXII account first. When its token expires, a sign-in dialog opens over the view. */
export function RequireSignIn({
  children,
}: {
  children(session: TaxiiSession): ComponentChildren;
}): JSX.Element {
  const [session, setSession] = useState(currentSession);
  useAnnouncement('changed', () => setSession(currentSession()));
  if (!session) return <SignInPage />;
  return (
    <>
      {children(session)}
      {session.hasEnded && (
        <Dialog title="Your TAXII session has ended" onClose={() => keepSession(null)}>
          <p class="muted">Sign in to carry on where you were. Closing this signs you out.</p>
          <SignInForm username={session.username} />
        </Dialog>
      )}
    </>
  );
}
