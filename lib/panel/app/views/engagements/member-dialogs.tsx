import type { JSX } from 'preact';
import type { ItemOf } from '../../../../client/tracker.ts';
import { labelOf } from '../../../../formats/text/words.ts';
import type { EngagementRole } from '../../../../tracker/operations/roles.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useIdentity, usePentest } from '../../data/session.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { SelectField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';

export type Assignment = ItemOf<'GET /pentests/{pentest_id}/members'>;

export async function allOf<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

function RoleField({ chosen }: { chosen: EngagementRole | null }): JSX.Element {
  return (
    <SelectField
      label="Role here"
      name="role"
      hint="It replaces their role in the organization, inside this engagement. An owner is never lowered."
      choices={[['', 'As in the organization'], 'viewer', 'member']}
      chosen={chosen ?? ''}
    />
  );
}

function roleIn(entries: Entries): EngagementRole | null {
  return entries.optional('role') as EngagementRole | null;
}

export function AssignDialog({
  assigned,
  onClose,
}: {
  assigned: Assignment[];
  onClose(): void;
}): JSX.Element {
  const org_id = useIdentity().org.id;
  const pentest_id = usePentest().id;
  const load = useLoad(
    () => allOf(api.items('GET /orgs/{org_id}/members', { org_id, query: { sort: 'username' } })),
    [],
  );
  const taken = new Set(assigned.map(({ id }) => id));
  const assign = (entries: Entries): Promise<unknown> =>
    api.call('POST /pentests/{pentest_id}/members', {
      pentest_id,
      body: { user_id: Number(entries.text('user_id')), role: roleIn(entries) },
    });
  return (
    <FormDialog title="Assign a member" submit="Assign" onClose={onClose} onSubmit={assign}>
      <Loaded load={load}>
        {(people) => (
          <SelectField
            label="Person"
            name="user_id"
            required
            hint="Someone who is missing must first join the organization, under Settings, Members."
            choices={[
              ['', 'Choose…'],
              ...people
                .filter(({ id }) => !taken.has(id))
                .map(({ id, username, role }) => [String(id), `${username} (${labelOf(role)})`] as const),
            ]}
          />
        )}
      </Loaded>
      <RoleField chosen={null} />
    </FormDialog>
  );
}

export function RoleDialog({ member, onClose }: { member: Assignment; onClose(): void }): JSX.Element {
  const { pentest_id, user_id, username, role } = member;
  const save = (entries: Entries): Promise<unknown> =>
    api.call('PATCH /pentests/{pentest_id}/members/{user_id}', {
      pentest_id,
      user_id,
      body: { role: roleIn(entries) },
    });
  return (
    <FormDialog title={`Change the role of ${username}`} submit="Save" onClose={onClose} onSubmit={save}>
      <RoleField chosen={role} />
    </FormDialog>
  );
}
