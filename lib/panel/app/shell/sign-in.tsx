import type { ComponentChildren, JSX } from 'preact';
import { api } from '../data/client.ts';
import type { Identity } from '../data/session.ts';
import { Dialog } from '../ui/dialog.tsx';
import { TextField } from '../ui/fields.tsx';
import { Form } from '../ui/form.tsx';
import { Logo } from './logo.tsx';

interface SignInProps {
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

export function SetUp({ needsToken, onEnter }: SignInProps & { needsToken: boolean }): JSX.Element {
  return (
    <SignInLayout title="Set up Parapet">
      <p class="muted">Name your team and create its first account. You can add colleagues afterwards.</p>
      <Form
        submit="Create organization"
        onSubmit={async (entries) => {
          const body = {
            org_name: entries.text('org_name'),
            username: entries.text('username'),
            password: entries.text('password'),
            setup_token: entries.optional('setup_token')?.trim(),
          };
          onEnter(await api.call('POST /bootstrap', { body }));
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
          hint="8 characters or more."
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
    </SignInLayout>
  );
}

/** With `previous`, that user returns to the organization that they were in. */
function SignInForm({ previous, onEnter }: SignInProps & { previous?: Identity }): JSX.Element {
  return (
    <Form
      submit="Sign in"
      onSubmit={async (entries) => {
        const username = entries.text('username');
        const org = username === previous?.user.username ? previous.org.slug : undefined;
        onEnter(
          await api.call('POST /session', { body: { username, password: entries.text('password'), org } }),
        );
      }}
    >
      <TextField
        label="Username"
        name="username"
        required
        autofocus
        autocomplete="username"
        autocapitalize="off"
        defaultValue={previous?.user.username}
      />
      <TextField label="Password" name="password" type="password" required autocomplete="current-password" />
    </Form>
  );
}

export function SignIn({ onEnter }: SignInProps): JSX.Element {
  return (
    <SignInLayout title="Sign in to Parapet">
      <SignInForm onEnter={onEnter} />
      <p class="muted">
        Have a TAXII account? <a href="#/intelligence">Open the intelligence exchange</a>
      </p>
    </SignInLayout>
  );
}

/** A dialog over the view, so that the view keeps what was typed into it. */
export function SignInAgain({
  onClose,
  ...form
}: SignInProps & { previous: Identity; onClose(): void }): JSX.Element {
  return (
    <Dialog title="Your session has ended" onClose={onClose}>
      <p>Sign in to go on. What you typed is still there.</p>
      <SignInForm {...form} />
    </Dialog>
  );
}
