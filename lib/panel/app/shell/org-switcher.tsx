import { ChevronsUpDown } from 'lucide-preact';
import type { JSX } from 'preact';
import { labelOf } from '../../../formats/text/words.ts';
import { api, switchOrg } from '../data/client.ts';
import { useLoad } from '../data/load.ts';
import { useHasRole, useIdentity } from '../data/session.ts';
import { navigate } from '../navigation/location.ts';
import { ActionButton } from '../ui/button.tsx';
import { Dialog, DialogButton } from '../ui/dialog.tsx';
import { Loaded } from '../ui/feedback.tsx';
import { TextField } from '../ui/fields.tsx';
import { Form } from '../ui/form.tsx';
import { Badge } from '../ui/status.tsx';

function OrgDialog({ onClose }: { onClose(): void }): JSX.Element {
  const current = useIdentity().org.id;
  const canCreate = useHasRole('member');
  const orgs = useLoad(() => api.call('GET /orgs', { query: { page_size: 500, sort: 'name' } }), []);
  async function switchTo(org_id: number): Promise<void> {
    // Leaves the open engagement first, because the other organization cannot load it.
    navigate('#/');
    await switchOrg(org_id);
    onClose();
  }
  return (
    <Dialog title="Organizations" onClose={onClose}>
      <Loaded load={orgs}>
        {({ items }) => (
          <ul class="rows">
            {items.map(({ id, name, role }) => (
              <li key={id} class="row">
                <span class="grow">
                  <strong>{name}</strong> <span class="muted">{labelOf(role)}</span>
                </span>
                {id === current ? (
                  <Badge tone="accent">Current</Badge>
                ) : (
                  <ActionButton label={`Switch to ${name}`} action={() => switchTo(id)}>
                    Switch
                  </ActionButton>
                )}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      {canCreate && (
        <Form
          submit="Create and switch"
          onSubmit={async (entries) =>
            switchTo((await api.call('POST /orgs', { body: { name: entries.text('name') } })).id)
          }
        >
          <TextField
            label="New organization"
            name="name"
            required
            hint="It has its own members, keys and engagements."
          />
        </Form>
      )}
    </Dialog>
  );
}

export function OrgSwitcher(): JSX.Element {
  const { name } = useIdentity().org;
  return (
    <DialogButton
      kind="quiet"
      label={`${name}: switch organization`}
      dialog={(close) => <OrgDialog onClose={close} />}
    >
      <strong class="clipped">{name}</strong>
      <ChevronsUpDown size={14} />
    </DialogButton>
  );
}
