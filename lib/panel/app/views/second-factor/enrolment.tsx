import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ReplyOf } from '../../../../client/tracker.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { Loaded } from '../../ui/feedback.tsx';
import { TextField } from '../../ui/fields.tsx';
import { type Entries, Form } from '../../ui/form.tsx';
import { CodeField } from './code-field.tsx';
import { QrCode } from './qr-code.tsx';
import { RecoveryCodes } from './recovery-codes.tsx';

type Offer = ReplyOf<'POST /account/second-factor'>;

function Begin({ onOffer }: { onOffer(offer: Offer): void }): JSX.Element {
  const status = useLoad(() => api.call('GET /account/second-factor'), [], { once: true });
  async function begin(entries: Entries): Promise<void> {
    const body = { password: entries.text('password') || undefined };
    onOffer(await api.call('POST /account/second-factor', { body }));
  }
  return (
    <Loaded load={status}>
      {({ needs_password }) => (
        <Form submit="Continue" onSubmit={begin}>
          <p class="muted">
            You need an authenticator app, such as one on your phone or in your password manager.
          </p>
          {needs_password && (
            <TextField
              label="Password"
              name="password"
              type="password"
              required
              autofocus
              autocomplete="current-password"
            />
          )}
        </Form>
      )}
    </Loaded>
  );
}

function Scan({ offer, onCodes }: { offer: Offer; onCodes(codes: string[]): void }): JSX.Element {
  async function confirm(entries: Entries): Promise<void> {
    const body = { code: entries.text('code') };
    onCodes((await api.call('POST /account/second-factor/confirm', { body })).recovery_codes);
  }
  return (
    <Form submit="Switch on" onSubmit={confirm}>
      <p>Scan this with the app, then enter its code. Your other sessions will end.</p>
      <QrCode text={offer.uri} label="QR code for your authenticator app" />
      <p>
        Or type in this key: <code>{offer.secret.replace(/.{4}(?!$)/g, '$& ')}</code>
      </p>
      <CodeField appOnly />
    </Form>
  );
}

/** The password, the QR code, then the recovery codes. `children` follow the first step. */
export function Enrolment({
  onDone,
  children,
}: {
  onDone(): void;
  children?: ComponentChildren;
}): JSX.Element {
  const [offer, setOffer] = useState<Offer | undefined>(undefined);
  const [codes, setCodes] = useState<string[] | undefined>(undefined);
  if (codes) return <RecoveryCodes codes={codes} onDone={onDone} />;
  if (offer) return <Scan offer={offer} onCodes={setCodes} />;
  return (
    <>
      <Begin onOffer={setOffer} />
      {children}
    </>
  );
}
