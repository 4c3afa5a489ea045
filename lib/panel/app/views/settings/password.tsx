import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { passwordsAreOn } from '../../data/sign-on.ts';
import { Empty, Notice } from '../../ui/feedback.tsx';
import { TextField } from '../../ui/fields.tsx';
import { type Entries, Form } from '../../ui/form.tsx';
import { Card, Page } from '../../ui/layout.tsx';

export default function Password(): JSX.Element {
  const [isChanged, setChanged] = useState(false);
  const account = useLoad(() => api.call('GET /account/identity'), [], { once: true }).data;
  async function change(entries: Entries): Promise<void> {
    setChanged(false);
    const new_password = entries.text('new');
    if (new_password !== entries.text('again')) throw new Error('The two new passwords differ.');
    await api.call('POST /account/password', {
      body: { current_password: entries.text('current'), new_password },
    });
    entries.form.reset();
    setChanged(true);
  }
  if (!passwordsAreOn() || account?.has_password === false) {
    return (
      <Page title="Password" narrow>
        <Empty title="You sign in through the identity provider">Change your password there.</Empty>
      </Page>
    );
  }
  return (
    <Page title="Password" narrow>
      <Card title="Change your password">
        <p class="muted">Your other sessions end. Your API keys keep working.</p>
        <Form submit="Change password" onSubmit={change}>
          <TextField
            label="Current password"
            name="current"
            type="password"
            autocomplete="current-password"
            required
          />
          <div class="fields">
            <TextField
              label="New password"
              name="new"
              type="password"
              autocomplete="new-password"
              required
              minLength={8}
              hint="At least 8 characters."
            />
            <TextField
              label="New password again"
              name="again"
              type="password"
              autocomplete="new-password"
              required
            />
          </div>
          {isChanged && <Notice tone="good">Your password has been changed.</Notice>}
        </Form>
      </Card>
    </Page>
  );
}
