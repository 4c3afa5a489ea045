import { KeyRound, Pencil, Plus } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { labelOf } from '../../../../formats/text/words.ts';
import type { Account } from '../../../../taxii/accounts/accounts.ts';
import {
  grants,
  type Permissions,
  RIGHTS,
  type Right,
  rightsIn,
} from '../../../../taxii/accounts/permissions.ts';
import { TLP_NAMES } from '../../../../taxii/tlp/levels.ts';
import { useLoad } from '../../data/load.ts';
import { DeleteButton, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { Empty, Loaded, Notice } from '../../ui/feedback.tsx';
import { Checkbox, type Choice, SelectField, TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { plural } from '../../ui/format.ts';
import { List } from '../../ui/list.tsx';
import { localPage } from '../../ui/local-page.ts';
import { type FieldView, useSharedRecord } from '../../ui/shared-record.tsx';
import { Badge } from '../../ui/status.tsx';
import { Table } from '../../ui/table.tsx';
import { exchange } from './connection.ts';
import { useAccountCreation } from './creations.ts';
import { KeysDialog } from './credentials.tsx';

const TLP_CHOICES: Choice[] = [
  ['', 'Every level'],
  ...TLP_NAMES.map((name): Choice => [name, `TLP:${name.toUpperCase()}`]),
];
const { management } = exchange;

/** What a right can be given on: TAXII 2 collections by UUID, and TAXII 1 ones by name. */
async function listTargets(): Promise<{ key: string; title: string; hasOwners: boolean }[]> {
  const [current, older] = await Promise.all([
    management.listCollections(),
    management.listDataCollections(),
  ]);
  return [
    ...current.map(({ id, title }) => ({ key: id, title, hasOwners: true })),
    ...older.map(({ name }) => ({ key: name, title: `${name} (TAXII 1)`, hasOwners: false })),
  ];
}

function rightsView(key: string, title: string): FieldView<Right[]> {
  return {
    label: `Rights on ${title}`,
    describe: (rights) => rights.map(labelOf).join(', ') || 'None',
    take(rights, form) {
      for (const box of form.querySelectorAll('input'))
        if (box.name === `rights:${key}`) box.checked = rights.includes(box.value as Right);
    },
  };
}

function AccountDialog({ account: opened, onClose }: { account?: Account; onClose(): void }): JSX.Element {
  const [account] = useState(opened);
  const targets = useLoad(listTargets, [], { once: true });
  const addAccount = useAccountCreation();
  const held = (key: string): Right[] => rightsIn(account?.permissions[key]);
  const all = targets.data ?? [];
  const shared = useSharedRecord('this account', account);
  const sharedRights = useSharedRecord(
    'these rights',
    Object.fromEntries(all.map(({ key }) => [key, held(key)])),
    {
      views: Object.fromEntries(all.map(({ key, title }) => [key, rightsView(key, title)])),
    },
  );

  async function save(entries: Entries): Promise<void> {
    const [password, is_admin] = [entries.text('password'), entries.checked('is_admin')];
    const [max_tlp, suspended] = [entries.optional('max_tlp'), entries.checked('suspended')];
    const rights = all.map(({ key }) => [key, entries.all<Right>(`rights:${key}`)] as const);
    if (!account) {
      await addAccount({
        username: entries.text('username'),
        password,
        is_admin,
        max_tlp,
        permissions: Object.fromEntries(rights.filter(([, given]) => given.length > 0)),
      });
      return;
    }
    // Rights first: an administrator may be about to demote themselves.
    await sharedRights.save(entries.form, Object.fromEntries(rights), ({ seen, ...changed }) =>
      management.setRights(account.username, changed as Permissions, seen),
    );
    await shared.save(
      entries.form,
      { is_admin, max_tlp, suspended, password: password || undefined },
      (body) => management.updateAccount(account.username, body),
    );
  }

  return (
    <FormDialog
      title={account ? `Edit ${account.username}` : 'New account'}
      submit={account ? (sharedRights.conflicts ? sharedRights : shared).submit : 'Create'}
      onClose={onClose}
      onSubmit={save}
    >
      {!account && <TextField label="Username" name="username" required />}
      <TextField
        label="Password"
        name="password"
        type="password"
        autocomplete="new-password"
        required={!account}
        hint={account && 'Leave it blank to keep the present one.'}
      />
      <Checkbox
        label="Administrator"
        name="is_admin"
        defaultChecked={account?.is_admin}
        hint="Manages the exchange, and reads and writes every collection."
      />
      {account && (
        <Checkbox
          label="Suspended"
          name="suspended"
          defaultChecked={account.suspended}
          hint="Stops its password, tokens and keys."
        />
      )}
      <SelectField label="Reads up to" name="max_tlp" choices={TLP_CHOICES} chosen={account?.max_tlp ?? ''} />
      <Loaded load={targets}>
        {(items) =>
          items.length === 0 ? (
            <Notice>There are no collections to give rights on yet.</Notice>
          ) : (
            <Table
              label="Rights"
              items={items}
              keyOf={({ key }) => key}
              columns={[
                { title: 'Collection', kind: 'main', cell: ({ title }) => title },
                ...RIGHTS.map((right) => ({
                  title: labelOf(right),
                  cell: ({ key, title, hasOwners }: (typeof items)[number]) =>
                    (hasOwners || right !== 'curate') && (
                      <input
                        type="checkbox"
                        name={`rights:${key}`}
                        value={right}
                        aria-label={`May ${right} ${title}`}
                        defaultChecked={held(key).includes(right)}
                      />
                    ),
                })),
              ]}
            />
          )
        }
      </Loaded>
      {sharedRights.conflicts}
      {shared.conflicts}
    </FormDialog>
  );
}

export function Accounts({ own }: { own: string }): JSX.Element {
  const count = ({ is_admin, permissions }: Account, right: Right): string =>
    is_admin
      ? 'Everything'
      : plural(Object.values(permissions).filter((grant) => grants(grant, right)).length, 'collection');
  return (
    <List
      label="Accounts"
      load={async (query) => localPage(await management.listAccounts(), query, ({ username }) => username)}
      filters={[{ name: 'q', label: 'Search accounts' }]}
      actions={
        <DialogButton kind="primary" icon={Plus} dialog={(close) => <AccountDialog onClose={close} />}>
          New account
        </DialogButton>
      }
      columns={[
        {
          title: 'Username',
          kind: 'main',
          cell: ({ username, is_admin, suspended, max_tlp }) => (
            <>
              <strong>{username}</strong> {is_admin && <Badge tone="accent">Administrator</Badge>}{' '}
              {suspended && <Badge>Suspended</Badge>}{' '}
              {max_tlp && <Badge>Up to TLP:{max_tlp.toUpperCase()}</Badge>}
            </>
          ),
        },
        { title: 'Reads', cell: (account) => count(account, 'read') },
        { title: 'Writes', kind: 'minor', cell: (account) => count(account, 'write') },
        {
          title: 'Actions',
          kind: 'actions',
          cell: (account) => (
            <div class="cell-buttons">
              <DialogButton
                kind="quiet"
                icon={Pencil}
                label={`Edit ${account.username}`}
                dialog={(close) => <AccountDialog account={account} onClose={close} />}
              />
              <DialogButton
                kind="quiet"
                icon={KeyRound}
                label={`Keys of ${account.username}`}
                dialog={(close) => <KeysDialog username={account.username} onClose={close} />}
              />
              {account.username !== own && (
                <DeleteButton
                  what={`the account ${account.username}`}
                  action={() => management.deleteAccount(account.username)}
                />
              )}
            </div>
          ),
        },
      ]}
      empty={<Empty title="No accounts" />}
    />
  );
}
