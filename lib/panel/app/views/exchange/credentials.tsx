import { KeyRound, LockKeyhole } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useLoad } from '../../data/load.ts';
import { DeleteButton, Dialog, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { TextField } from '../../ui/fields.tsx';
import { type Entries, Form } from '../../ui/form.tsx';
import { NewKeyDialog } from '../../ui/new-key.tsx';
import { Time } from '../../ui/status.tsx';
import { Table } from '../../ui/table.tsx';
import { changeOwnPassword, exchange } from './connection.ts';
import { useKeyCreation } from './creations.ts';

const { management } = exchange;

function timeOrNever(at: string | null): JSX.Element | string {
  return at ? <Time at={at} /> : 'Never';
}

export function KeysDialog({ username, onClose }: { username: string; onClose(): void }): JSX.Element {
  const keys = useLoad(() => management.listKeys(username), [username]);
  const [issued, setIssued] = useState<string | undefined>(undefined);
  const addKey = useKeyCreation(username);

  async function add(entries: Entries): Promise<void> {
    const given = { name: entries.text('name'), expires_at: entries.optional('expires_at') };
    setIssued((await addKey(given)).key);
    entries.form.reset();
  }

  return (
    <Dialog title={`Keys of ${username}`} wide onClose={onClose}>
      <p class="muted">A machine sends a key as a Bearer token, or as this account's Basic password.</p>
      <Loaded load={keys}>
        {(items) =>
          items.length === 0 ? (
            <Notice>This account has no keys.</Notice>
          ) : (
            <Table
              label="Keys"
              items={items}
              keyOf={({ id }) => id}
              columns={[
                { title: 'Name', kind: 'main', cell: ({ name }) => name },
                { title: 'Created', kind: 'minor', cell: (key) => <Time at={key.created_at} /> },
                { title: 'Expires', cell: (key) => timeOrNever(key.expires_at) },
                { title: 'Last used', cell: (key) => timeOrNever(key.last_used_at) },
                {
                  title: 'Actions',
                  kind: 'actions',
                  cell: ({ id, name }) => (
                    <DeleteButton
                      verb="Revoke"
                      what={`the key ${name}`}
                      action={() => management.revokeKey(username, id)}
                    />
                  ),
                },
              ]}
            />
          )
        }
      </Loaded>
      {issued && (
        <NewKeyDialog
          title={`The new key of ${username}`}
          secret={issued}
          onClose={() => setIssued(undefined)}
        />
      )}
      <Form submit="Create key" onSubmit={add}>
        <TextField label="Key name" name="name" required />
        <TextField
          label="Expires on"
          name="expires_at"
          type="date"
          hint="At the start of that day in UTC. Leave it blank for never."
        />
      </Form>
    </Dialog>
  );
}

function PasswordDialog({ username, onClose }: { username: string; onClose(): void }): JSX.Element {
  async function save(entries: Entries): Promise<void> {
    const new_password = entries.text('new');
    if (new_password !== entries.text('again')) throw new Error('The two new passwords differ');
    await changeOwnPassword(username, entries.text('current'), new_password);
  }
  return (
    <FormDialog title="Change your TAXII password" submit="Change" onClose={onClose} onSubmit={save}>
      <p class="muted">This ends your other sessions and tokens. Your keys stay.</p>
      <TextField
        label="Current password"
        name="current"
        type="password"
        required
        autocomplete="section-taxii current-password"
      />
      <TextField
        label="New password"
        name="new"
        type="password"
        required
        autocomplete="section-taxii new-password"
      />
      <TextField
        label="New password again"
        name="again"
        type="password"
        required
        autocomplete="section-taxii new-password"
      />
    </FormDialog>
  );
}

export function OwnCredentials({ username }: { username: string }): JSX.Element {
  return (
    <>
      <DialogButton icon={KeyRound} dialog={(close) => <KeysDialog username={username} onClose={close} />}>
        My keys
      </DialogButton>
      <DialogButton
        icon={LockKeyhole}
        dialog={(close) => <PasswordDialog username={username} onClose={close} />}
      >
        Change password
      </DialogButton>
    </>
  );
}
