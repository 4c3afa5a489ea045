import { LogOut, Pencil, Plus, UserPlus } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ItemOf } from '../../../../client/tracker.ts';
import { labelOf } from '../../../../formats/text/words.ts';
import { type AccessLevel, atLeast, type Role, roles } from '../../../../tracker/operations/roles.ts';
import { api } from '../../data/client.ts';
import { useHasRole, useIdentity } from '../../data/session.ts';
import { passwordsAreOn } from '../../data/sign-on.ts';
import { DeleteButton, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { SelectField, TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { Page } from '../../ui/layout.tsx';
import { List } from '../../ui/list.tsx';
import { Badge, Time } from '../../ui/status.tsx';
import { ACCESS_LABELS, AccessField } from './access-field.tsx';
import { InvitationDialog } from './invitation-dialog.tsx';
import { OpenInvitations } from './invitations.tsx';
import { startOver } from './start-over.ts';

type Member = ItemOf<'GET /orgs/{org_id}/members'>;

const ROLE_HINTS: Record<Role, string> = {
  viewer: 'Reads everything but keys and the audit log.',
  member: 'Changes engagements, runs scans and manages their own keys.',
  admin: 'Also manages members, all keys and the instructions, and reads the audit log.',
  owner: 'Also renames or deletes the organization, and appoints owners.',
};

function RoleField({ initial, access = 'all' }: { initial: Role; access?: AccessLevel }): JSX.Element {
  const own = useIdentity().role;
  const [role, setRole] = useState(initial);
  return (
    <>
      <SelectField
        label="Role"
        name="role"
        hint={ROLE_HINTS[role]}
        choices={roles.filter((each) => atLeast(own, each))}
        chosen={role}
        onChoose={(value) => setRole(value as Role)}
      />
      <AccessField role={role} initial={access} />
    </>
  );
}

function AddDialog({ onClose }: { onClose(): void }): JSX.Element {
  const org_id = useIdentity().org.id;
  async function add(entries: Entries): Promise<void> {
    const [username, password] = [entries.text('username'), entries.text('password')];
    const body = {
      username,
      password,
      role: entries.text<Role>('role'),
      access: entries.text<AccessLevel>('access'),
    };
    await api.call('POST /orgs/{org_id}/members', { org_id, body });
  }
  return (
    <FormDialog title="Create a user" submit="Create" onClose={onClose} onSubmit={add}>
      <TextField label="Username" name="username" required />
      <TextField
        label="First password"
        name="password"
        type="password"
        autocomplete="new-password"
        required
        minLength={8}
        hint="At least 8 characters. They should change it. Someone who has an account must be invited."
      />
      <RoleField initial="member" />
    </FormDialog>
  );
}

function MemberActions({ member }: { member: Member }): JSX.Element | null {
  const { user, role } = useIdentity();
  const { org_id, user_id, username } = member;
  if (!atLeast(role, member.role)) return null;
  return (
    <>
      <DialogButton
        kind="quiet"
        icon={Pencil}
        label={`Change role of ${username}`}
        pinned
        dialog={(close) => (
          <FormDialog
            title={`Change the role and access of ${username}`}
            submit="Save"
            onClose={close}
            onSubmit={(entries) =>
              api.call('PATCH /orgs/{org_id}/members/{user_id}', {
                org_id,
                user_id,
                body: { role: entries.text<Role>('role'), access: entries.text<AccessLevel>('access') },
              })
            }
          >
            <RoleField initial={member.role} access={member.access} />
          </FormDialog>
        )}
      />
      {user_id !== user.id && (
        <DeleteButton
          verb="Remove"
          what={username}
          consequence="Their sessions, API keys and open invitations in this organization end at once."
          action={() => api.call('DELETE /orgs/{org_id}/members/{user_id}', { org_id, user_id })}
        />
      )}
    </>
  );
}

export default function Members(): JSX.Element {
  const { org, user } = useIdentity();
  const isAdmin = useHasRole('admin');
  const actions = (
    <>
      <DeleteButton
        verb="Leave"
        what={org.name}
        icon={LogOut}
        consequence="You are signed out, and your API keys here stop working. An admin can invite you again."
        action={() =>
          api
            .call('DELETE /orgs/{org_id}/members/{user_id}', { org_id: org.id, user_id: user.id })
            .then(startOver)
        }
      >
        Leave organization
      </DeleteButton>
      {isAdmin && (
        <>
          {passwordsAreOn() && (
            <DialogButton icon={Plus} dialog={(close) => <AddDialog onClose={close} />}>
              Create user
            </DialogButton>
          )}
          <DialogButton
            kind="primary"
            icon={UserPlus}
            dialog={(close) => (
              <InvitationDialog onClose={close}>
                <RoleField initial="member" />
              </InvitationDialog>
            )}
          >
            Invite
          </DialogButton>
        </>
      )}
    </>
  );
  return (
    <Page title="Members" actions={actions}>
      <List
        label="Members"
        load={(query) => api.call('GET /orgs/{org_id}/members', { org_id: org.id, query })}
        filters={[
          { name: 'q', label: 'Search members' },
          { name: 'role', label: 'Role', choices: roles },
        ]}
        columns={[
          {
            title: 'Username',
            sort: 'username',
            kind: 'main',
            cell: ({ id, username }) => (
              <>
                <strong>{username}</strong> {id === user.id && <Badge>You</Badge>}
              </>
            ),
          },
          { title: 'Role', sort: 'role', cell: ({ role }) => labelOf(role) },
          { title: 'Access', cell: ({ access }) => ACCESS_LABELS[access] },
          {
            title: 'Second factor',
            kind: 'minor',
            cell: ({ has_second_factor }) => (has_second_factor ? 'Yes' : 'No'),
          },
          {
            title: 'Joined',
            sort: 'created_at',
            kind: 'minor',
            cell: ({ created_at }) => <Time at={created_at} />,
          },
          isAdmin && {
            title: 'Actions',
            kind: 'actions',
            cell: (member) => (
              <div class="cell-buttons">
                <MemberActions member={member} />
              </div>
            ),
          },
        ]}
        empty={<Empty title="No members" />}
      />
      {isAdmin && <OpenInvitations />}
    </Page>
  );
}
