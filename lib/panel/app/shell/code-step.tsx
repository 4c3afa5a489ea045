import type { JSX } from 'preact';
import { ApiError } from '../../../client/http.ts';
import { api } from '../data/client.ts';
import type { Identity } from '../data/session.ts';
import { Button } from '../ui/button.tsx';
import { type Entries, Form } from '../ui/form.tsx';
import { CodeField } from '../views/second-factor/code-field.tsx';

/** Whether the browser's session waits for the code of a second factor. */
export function needsCode(error: unknown): boolean {
  return error instanceof ApiError && error.details.needs === 'code';
}

interface Props {
  onEnter(identity: Identity): void;
  onBack(): void;
}

export function CodeStep({ onEnter, onBack }: Props): JSX.Element {
  async function send(entries: Entries): Promise<void> {
    try {
      onEnter(await api.call('POST /session/code', { body: { code: entries.text('code') } }));
    } catch (error) {
      const hasEnded = error instanceof ApiError && error.status === 401 && !needsCode(error);
      throw hasEnded ? new Error('This sign-in has expired. Go back and start again.') : error;
    }
  }
  return (
    <Form submit="Verify" onSubmit={send} extra={<Button onClick={onBack}>Back</Button>}>
      <CodeField />
    </Form>
  );
}
