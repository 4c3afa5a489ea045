import type { JSX } from 'preact';
import { TextField } from '../ui/fields.tsx';

export function UsernameField({ defaultValue }: { defaultValue?: string | undefined }): JSX.Element {
  return (
    <TextField
      label="Username"
      name="username"
      required
      autofocus
      autocomplete="username"
      autocapitalize="off"
      defaultValue={defaultValue}
    />
  );
}
