import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { decodeText } from '../../../../../formats/text/encoding.ts';
import { FEED_CREDENTIALS, type FeedCredential } from '../../../../../taxii/feeds/replies.ts';
import { fieldError } from '../../../ui/failure-text.ts';
import { Checkbox, SelectField, TextField } from '../../../ui/fields.tsx';
import type { Entries } from '../../../ui/form.tsx';

type Credentials = Partial<Record<FeedCredential, string | null>>;

export const CREDENTIAL_LABELS: Record<FeedCredential, string> = {
  username: 'Username',
  password: 'Password',
  token: 'Token',
  ca_certificate: 'CA certificate',
  client_certificate: 'Client certificate',
  client_key: 'Client key',
};

const CERTIFICATES = ['ca_certificate', 'client_certificate', 'client_key'] as const;
const MAX_FILE_BYTES = 1024 * 1024;

async function givenIn(entries: Entries, name: FeedCredential): Promise<string | null> {
  const control = entries.form.elements.namedItem(name) as HTMLInputElement | null;
  if (control?.type !== 'file') return entries.optional(name);
  const file = control.files?.[0];
  if (!file) return null;
  if (file.size === 0 || file.size > MAX_FILE_BYTES) throw fieldError(name, 'must be a PEM file');
  return decodeText(new Uint8Array(await file.arrayBuffer()), file.name);
}

/** What the form sets, and null for each of `stored` that it removes. A blank field keeps what is stored. */
export async function credentialsIn(entries: Entries, stored: FeedCredential[]): Promise<Credentials> {
  const credentials: Credentials = {};
  for (const name of FEED_CREDENTIALS) {
    const given = await givenIn(entries, name);
    const isRemoved = entries.checked(`remove_${name}`) || !entries.form.elements.namedItem(name);
    if (given !== null || (isRemoved && stored.includes(name))) credentials[name] = given;
  }
  return credentials;
}

/** `stored` are those that the feed has and keeps. Their values cannot be read back. */
export function CredentialFields({ stored }: { stored: FeedCredential[] }): JSX.Element {
  const [method, setMethod] = useState(() => {
    if (stored.includes('token')) return 'token';
    return stored.includes('username') || stored.includes('password') ? 'password' : 'none';
  });
  const propsOf = (
    name: FeedCredential,
  ): { label: string; name: string; required: boolean; placeholder: string } => ({
    label: CREDENTIAL_LABELS[name],
    name,
    required: name !== 'password' && !stored.includes(name),
    placeholder: stored.includes(name) ? 'Unchanged' : '',
  });
  // Without `new-password`, a browser fills in the administrator's own, which would go to the source.
  const secret = (name: FeedCredential): JSX.Element => (
    <TextField {...propsOf(name)} type="password" autocomplete="new-password" />
  );
  return (
    <>
      <SelectField
        label="Sign in to the source"
        choices={[
          ['none', 'Not at all'],
          ['password', 'With a username and password'],
          ['token', 'With a bearer token'],
        ]}
        chosen={method}
        onChoose={setMethod}
      />
      {method === 'password' && (
        <div class="fields">
          <TextField {...propsOf('username')} />
          {secret('password')}
        </div>
      )}
      {method === 'token' && secret('token')}
      <details open={CERTIFICATES.some((name) => stored.includes(name)) || undefined}>
        <summary>Private CA and client certificate</summary>
        <div class="form exchange-feed-certificates">
          {CERTIFICATES.map((name) => (
            <div key={name} class="stack">
              <TextField
                label={CREDENTIAL_LABELS[name]}
                name={name}
                type="file"
                hint={stored.includes(name) ? 'One is stored. A PEM file replaces it.' : 'A PEM file.'}
              />
              {stored.includes(name) && (
                <Checkbox label={`Remove the stored ${CREDENTIAL_LABELS[name]}`} name={`remove_${name}`} />
              )}
            </div>
          ))}
        </div>
      </details>
    </>
  );
}
