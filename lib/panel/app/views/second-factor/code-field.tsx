import type { JSX } from 'preact';
import { TextField } from '../../ui/fields.tsx';

/** `appOnly` is for enrolment, when there are no recovery codes yet. */
export function CodeField({ appOnly }: { appOnly?: boolean }): JSX.Element {
  return (
    <TextField
      label="Code"
      name="code"
      required
      autofocus
      autocomplete="one-time-code"
      autocapitalize="off"
      spellcheck={false}
      inputMode={appOnly ? 'numeric' : 'text'}
      hint={`The six digits that your authenticator app shows${appOnly ? '' : ', or a recovery code'}.`}
    />
  );
}
