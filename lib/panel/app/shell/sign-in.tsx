import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api } from '../data/client.ts';
import { reportLateFailure } from '../data/interruptions.ts';
import type { Identity } from '../data/session.ts';
import { beginLink, passwordsAreOn } from '../data/sign-on.ts';
import { navigate } from '../navigation/location.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { TextField } from '../ui/fields.tsx';
import { Form } from '../ui/form.tsx';
import { ReceiptNotice } from '../views/destruction/receipt.tsx';
import { CodeStep, needsCode } from './code-step.tsx';
import { Logo } from './logo.tsx';
import { SignOnButton } from './sign-on-button.tsx';
import { UsernameField } from './username-field.tsx';

interface SignInProps {
  /** The browser's session already waits for a code, as after single sign-on. */
  waitsForCode?: boolean;
  onEnter(identity: Identity): void;
}

export function SignInLayout({
  title,
  children,
}: {
  title: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <main class="entrance stack">
      <Logo />
      <h1>{title}</h1>
      {children}
    </main>
  );
}

/** A sharing hub may never have a tracker user. */
function ExchangeLink(): JSX.Element {
  return (
    <p class="muted">
      Have a TAXII account? <a href="#/intelligence">Open the intelligence exchange</a>
    </p>
  );
}

export function SetUp({ needsToken, onEnter }: SignInProps & { needsToken: boolean }): JSX.Element {
  return (
    <SignInLayout title="Set up Parapet">
      <p class="muted">Name your team and create its first account. You can invite colleagues afterwards.</p>
      <Form
        submit="Create organization"
        onSubmit={async (entries) => {
          const body = {
            org_name: entries.text('org_name'),
            username: entries.text('username'),
            password: entries.text('password'),
            setup_token: entries.optional('setup_token')?.trim(),
          };
          const identity = await api.call('POST /bootstrap', { body });
          onEnter(identity);
          if (passwordsAreOn()) return;
          navigate('#/settings/single-sign-on');
          await beginLink(body.password).catch((error) => reportLateFailure('Linking your account', error));
        }}
      >
        <TextField label="Organization" name="org_name" required autofocus />
        <TextField label="Username" name="username" required autocomplete="username" autocapitalize="off" />
        <TextField
          label="Password"
          name="password"
          type="password"
          required
          minLength={8}
          autocomplete="new-password"
          hint={`8 characters or more.${passwordsAreOn() ? '' : ' It serves only to link your account at the identity provider, which comes next.'}`}
        />
        {needsToken && (
          <TextField
            label="Set-up token"
            name="setup_token"
            required
            hint="The server printed it when it started."
          />
        )}
      </Form>
      <ExchangeLink />
    </SignInLayout>
  );
}

/** With `previous`, the user returns to the organization that they were in, if they still belong to it. */
function SignInForm({ previous, waitsForCode, onEnter }: SignInProps & { previous?: Identity }): JSX.Element {
  const [asksCode, setAsksCode] = useState<boolean | undefined>(undefined);
  if (asksCode ?? waitsForCode) return <CodeStep onEnter={onEnter} onBack={() => setAsksCode(false)} />;
  const passwordForm = (
    <Form
      submit="Sign in"
      onSubmit={async (entries) => {
        const body = {
          username: entries.text('username'),
          password: entries.text('password'),
          preferred_org: previous?.org.id,
        };
        await api.call('POST /session', { body }).then(onEnter, (error) => {
          if (!needsCode(error)) throw error;
          setAsksCode(true);
        });
      }}
    >
      <UsernameField defaultValue={previous?.user.username} />
      <TextField label="Password" name="password" type="password" required autocomplete="current-password" />
    </Form>
  );
  return (
    <>
      {passwordsAreOn() && passwordForm}
      <SignOnButton previous={previous} onEnter={onEnter} onNeedsCode={() => setAsksCode(true)} />
    </>
  );
}

export function SignIn({ waitsForCode, onEnter }: SignInProps): JSX.Element {
  return (
    <SignInLayout title="Sign in to Parapet">
      <ReceiptNotice />
      <SignInForm waitsForCode={waitsForCode} onEnter={onEnter} />
      <ExchangeLink />
    </SignInLayout>
  );
}

function Removed({ from, now, onClose }: { from: Identity; now: Identity; onClose(): void }): JSX.Element {
  function moveOn(): void {
    navigate('#/');
    location.reload();
  }
  return (
    <Dialog title={`You are no longer a member of ${from.org.name}`} onClose={onClose}>
      <p>
        You are signed in to {now.org.name}. Nothing on this page can be saved; close this if you want to copy
        what you typed.
      </p>
      <div class="row form-actions">
        <Button kind="primary" autofocus onClick={moveOn}>
          Open {now.org.name}
        </Button>
      </div>
    </Dialog>
  );
}

/** A dialog over the view, so that the view keeps what was typed into it. */
export function SignInAgain({
  previous,
  waitsForCode,
  onEnter,
  onClose,
}: SignInProps & { previous: Identity; onClose(): void }): JSX.Element {
  const [elsewhere, setElsewhere] = useState<Identity | undefined>(undefined);
  // The view must not carry on there, or its forms would be saved in the other organization.
  function enter(identity: Identity): void {
    if (identity.user.id === previous.user.id && identity.org.id !== previous.org.id) setElsewhere(identity);
    else onEnter(identity);
  }
  if (elsewhere) return <Removed from={previous} now={elsewhere} onClose={onClose} />;
  return (
    <Dialog title="Your session has ended" onClose={onClose}>
      <p>Sign in to go on. What you typed is still there.</p>
      <SignInForm previous={previous} waitsForCode={waitsForCode} onEnter={enter} />
    </Dialog>
  );
}
