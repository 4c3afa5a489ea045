import { Lock, LockOpen, Pencil, Plus } from 'lucide-preact';
import type { JSX } from 'preact';
import { labelOf } from '../../../../formats/text/words.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useHasRoleHere, useIdentity, usePentest } from '../../data/session.ts';
import { navigate } from '../../navigation/location.ts';
import { DeleteButton, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Card } from '../../ui/layout.tsx';
import { Table } from '../../ui/table.tsx';
import { AssignDialog, type Assignment, allOf, RoleDialog } from './member-dialogs.tsx';

function RestrictButton(): JSX.Element {
  const { id: pentest_id, restricted } = usePentest();
  const verb = restricted ? 'Lift restriction' : 'Restrict';
  const change = (): Promise<unknown> =>
    api.call('PATCH /pentests/{pentest_id}', { pentest_id, body: { restricted: !restricted } });
  const dialog = (close: () => void): JSX.Element => (
    <FormDialog
      title={restricted ? 'Lift the restriction?' : 'Restrict this engagement?'}
      submit={verb}
      onClose={close}
      onSubmit={change}
    >
      <p>
        {restricted
          ? 'Everyone with access to all engagements will see it.'
          : 'Only its members and the owners will see it, and you become a member. Others’ keys for it stop working. Retests that exist already stay as they are.'}
      </p>
    </FormDialog>
  );
  return (
    <DialogButton icon={restricted ? LockOpen : Lock} pinned dialog={dialog}>
      {verb}
    </DialogButton>
  );
}

function MemberActions({ member }: { member: Assignment }): JSX.Element {
  const { user, role } = useIdentity();
  const { restricted } = usePentest();
  const { pentest_id, user_id, username } = member;
  const locksOut = restricted && user_id === user.id && role !== 'owner';
  async function remove(): Promise<void> {
    await api.call('DELETE /pentests/{pentest_id}/members/{user_id}', { pentest_id, user_id });
    if (locksOut) navigate('#/', { replace: true });
  }
  return (
    <div class="cell-buttons">
      <DialogButton
        kind="quiet"
        icon={Pencil}
        label={`Change role of ${username}`}
        pinned
        dialog={(close) => <RoleDialog member={member} onClose={close} />}
      />
      <DeleteButton
        verb="Remove"
        what={username}
        consequence={
          locksOut
            ? 'You will no longer see this engagement, and cannot add yourself again.'
            : 'What they may do here then follows from their role and access in the organization. Their work stays.'
        }
        action={remove}
      />
    </div>
  );
}

export function EngagementMembers(): JSX.Element {
  const { id: pentest_id, restricted } = usePentest();
  const isAdmin = useHasRoleHere('admin');
  const load = useLoad(
    () => allOf(api.items('GET /pentests/{pentest_id}/members', { pentest_id, query: { sort: 'username' } })),
    [pentest_id],
  );
  const actions = isAdmin && (
    <>
      <RestrictButton />
      <DialogButton
        icon={Plus}
        dialog={(close) => <AssignDialog assigned={load.data ?? []} onClose={close} />}
      >
        Assign a member
      </DialogButton>
    </>
  );
  return (
    <Card title="Members" actions={actions}>
      <p aria-live="polite">
        {restricted
          ? 'It is restricted: only its members and the owners see it.'
          : 'Its members see it, and so does everyone with access to all engagements.'}
      </p>
      <Loaded load={load}>
        {(members) =>
          members.length === 0 ? (
            <p class="muted">Nobody is assigned.</p>
          ) : (
            <Table
              label="Members of this engagement"
              items={members}
              columns={[
                { title: 'Username', kind: 'main', cell: ({ username }) => <strong>{username}</strong> },
                { title: 'Role here', cell: ({ effective_role }) => labelOf(effective_role) },
                isAdmin && {
                  title: 'Actions',
                  kind: 'actions',
                  cell: (member) => <MemberActions member={member} />,
                },
              ]}
            />
          )
        }
      </Loaded>
    </Card>
  );
}
