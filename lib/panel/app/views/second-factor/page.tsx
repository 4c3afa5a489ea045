import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog, FormDialog } from '../../ui/dialog.tsx';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { type Entries, Form } from '../../ui/form.tsx';
import { Card, Page } from '../../ui/layout.tsx';
import { CodeField } from './code-field.tsx';
import { Enrolment } from './enrolment.tsx';
import { CLOSING_CODES, RecoveryCodes } from './recovery-codes.tsx';

const FEW_CODES = 3;

function RenewDialog({ onClose }: { onClose(): void }): JSX.Element {
  const [codes, setCodes] = useState<string[] | undefined>(undefined);
  async function renew(entries: Entries): Promise<void> {
    const body = { code: entries.text('code') };
    setCodes((await api.call('POST /account/second-factor/recovery-codes', { body })).recovery_codes);
  }
  return (
    <Dialog title="New recovery codes" question={CLOSING_CODES} onClose={onClose}>
      {codes ? (
        <RecoveryCodes codes={codes} onDone={onClose} />
      ) : (
        <Form submit="Replace codes" onSubmit={renew}>
          <p>Your old recovery codes stop working.</p>
          <CodeField />
        </Form>
      )}
    </Dialog>
  );
}

function DisableDialog({ onClose }: { onClose(): void }): JSX.Element {
  const disable = (entries: Entries): unknown =>
    api.call('POST /account/second-factor/disable', { body: { code: entries.text('code') } });
  return (
    <FormDialog
      title="Switch the second factor off?"
      submit="Switch off"
      danger
      onClose={onClose}
      onSubmit={disable}
    >
      <p>
        Your other sessions end. An organization that requires a second factor asks you to set up a new one.
      </p>
      <CodeField />
    </FormDialog>
  );
}

export default function SecondFactor(): JSX.Element {
  const status = useLoad(() => api.call('GET /account/second-factor'), []);
  // Kept here, because the cards change while the recovery codes are shown.
  const [open, setOpen] = useState<'enrol' | 'renew' | 'disable' | undefined>(undefined);
  const close = (): void => setOpen(undefined);
  const setUp = (
    <Button kind="primary" onClick={() => setOpen('enrol')}>
      Set up
    </Button>
  );
  return (
    <Page title="Second factor" narrow>
      <Loaded load={status}>
        {({ enabled, recovery_codes_left: left }) =>
          enabled ? (
            <>
              <Card
                title="Authenticator app"
                actions={<Button onClick={() => setOpen('disable')}>Switch off</Button>}
              >
                <p>
                  Signing in takes a code. To move to another device, switch this off and set it up again.
                </p>
              </Card>
              <Card
                title="Recovery codes"
                actions={<Button onClick={() => setOpen('renew')}>Replace</Button>}
              >
                <Notice tone={left > FEW_CODES ? 'neutral' : 'warn'}>You have {left} left.</Notice>
              </Card>
            </>
          ) : (
            <Card title="Authenticator app" actions={setUp}>
              <p>You have no second factor. With one, signing in also takes a code from your device.</p>
            </Card>
          )
        }
      </Loaded>
      {open === 'enrol' && (
        <Dialog title="Set up a second factor" question={CLOSING_CODES} onClose={close}>
          <Enrolment onDone={close} />
        </Dialog>
      )}
      {open === 'renew' && <RenewDialog onClose={close} />}
      {open === 'disable' && <DisableDialog onClose={close} />}
    </Page>
  );
}
