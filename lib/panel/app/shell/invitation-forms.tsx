import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api } from '../data/client.ts';
import { passwordsAreOn, signOn } from '../data/sign-on.ts';
import { forgetTypedText } from '../data/typed-text.ts';
import { navigate } from '../navigation/location.ts';
import { fieldError } from '../ui/failure-text.ts';
import { TextField } from '../ui/fields.tsx';
import { type Entries, Form } from '../ui/form.tsx';
import { CodeField } from '../views/second-factor/code-field.tsx';
import { needsCode } from './code-step.tsx';
import { UsernameField } from './username-field.tsx';

interface Props {
  token: string;
}

/** Starts afresh in the new organization, and takes the token out of the tab's history. */
function enter(): void {
  forgetTypedText(document.body);
  navigate('#/', { replace: true });
  location.reload();
}

export function NewAccountForm({ token }: Props): JSX.Element {
  async function accept(entries: Entries): Promise<void> {
    const password = entries.text('password');
    if (password !== entries.text('again')) throw fieldError('again', 'must be the same as the password');
    await api.call('POST /invitations/accept', {
      body: { token, username: entries.text('username'), password },
    });
    enter();
  }
  const secret = { type: 'password', required: true, autocomplete: 'new-password' } as const;
  return (
    <Form submit="Create account and join" onSubmit={accept}>
      <UsernameField />
      <TextField label="Password" name="password" minLength={8} hint="8 characters or more." {...secret} />
      <TextField label="Password again" name="again" {...secret} />
    </Form>
  );
}

export function OwnAccountForm({ token }: Props): JSX.Element {
  const [asksCode, setAsksCode] = useState(false);
  async function accept(entries: Entries): Promise<void> {
    const body = {
      token,
      username: entries.text('username'),
      password: entries.text('password'),
      code: entries.optional('code') ?? undefined,
    };
    try {
      await api.call('POST /invitations/sign-in', { body });
      enter();
    } catch (error) {
      if (asksCode || !needsCode(error)) throw error;
      setAsksCode(true);
    }
  }
  return (
    <Form submit="Sign in and join" onSubmit={accept}>
      <UsernameField />
      <TextField label="Password" name="password" type="password" required autocomplete="current-password" />
      {asksCode && <CodeField />}
    </Form>
  );
}

export function ProviderForm({ token, provider }: Props & { provider: string }): JSX.Element {
  return (
    <Form
      submit={`Join with ${provider}`}
      onSubmit={(entries) => signOn({ kind: 'join', token, username: entries.optional('username') })}
    >
      <TextField
        label="Username"
        name="username"
        autocomplete="username"
        autocapitalize="off"
        hint="Only for a new account. Leave it empty to take your name from the provider."
      />
      <p class="muted">
        If you have an account here that is not linked to {provider}, this makes a second one. To keep yours,{' '}
        {passwordsAreOn() ? 'sign in with its password instead.' : 'ask the operator to link it first.'}
      </p>
    </Form>
  );
}

export function SignedInForm({ token, username }: Props & { username: string }): JSX.Element {
  return (
    <Form
      submit={`Join as ${username}`}
      onSubmit={() => api.call('POST /session/invitation', { body: { token } }).then(enter)}
    />
  );
}
