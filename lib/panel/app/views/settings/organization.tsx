import { Pencil, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { labelledCounts } from '../../../../tracker/destruction/wording.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useIdentity } from '../../data/session.ts';
import { ClientReads } from '../../ui/client-reads.tsx';
import { DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { Card, Facts, Page } from '../../ui/layout.tsx';
import { useSharedRecord } from '../../ui/shared-record.tsx';
import { keepReceipt } from '../destruction/receipt.tsx';
import { Requirement } from '../second-factor/requirement.tsx';
import { NeedsRole } from './needs-role.tsx';
import { startOver } from './start-over.ts';

function RenameDialog({ onClose }: { onClose(): void }): JSX.Element {
  const [org] = useState(useIdentity().org);
  const shared = useSharedRecord('this organization', org);
  const save = (entries: Entries): unknown =>
    shared.save(entries.form, { name: entries.text('name'), slug: entries.text('slug') }, (body) =>
      api.call('PATCH /orgs/{org_id}', { org_id: org.id, body }),
    );
  return (
    <FormDialog title="Rename the organization" submit={shared.submit} onClose={onClose} onSubmit={save}>
      <TextField
        label="Name"
        name="name"
        required
        hint={<ClientReads what="this in reports" />}
        defaultValue={org.name}
      />
      <TextField
        label="Slug"
        name="slug"
        required
        defaultValue={org.slug}
        hint="Names it at sign-in and on the command line."
      />
      {shared.conflicts}
    </FormDialog>
  );
}

function DestroyDialog({ onClose }: { onClose(): void }): JSX.Element {
  const { org } = useIdentity();
  const preview = useLoad(() => api.call('GET /orgs/{org_id}/destruction', { org_id: org.id }), [], {
    once: true,
  });
  async function destroy(entries: Entries): Promise<void> {
    if (entries.text('slug').trim().toLowerCase() !== org.slug)
      throw new Error(`Type ${org.slug} to delete this organization.`);
    const reply = await api.send('DELETE /orgs/{org_id}', { org_id: org.id });
    startOver();
    keepReceipt(reply);
  }
  return (
    <FormDialog title={`Delete ${org.name}?`} submit="Delete" danger onClose={onClose} onSubmit={destroy}>
      <p>Everything in it is destroyed, and you are signed out. This cannot be undone.</p>
      <Loaded load={preview}>{({ counts }) => <Facts facts={labelledCounts(counts)} />}</Loaded>
      <TextField label={`Type ${org.slug} to confirm`} name="slug" required />
    </FormDialog>
  );
}

export default function Organization(): JSX.Element {
  const { org, role } = useIdentity();
  if (role !== 'owner') return <NeedsRole title="Organization" least="owner" />;
  return (
    <Page title="Organization" narrow>
      <Card
        title="Details"
        actions={
          <DialogButton icon={Pencil} dialog={(close) => <RenameDialog onClose={close} />}>
            Rename
          </DialogButton>
        }
      >
        <Facts
          facts={[
            ['Name', org.name],
            ['Slug', org.slug],
          ]}
        />
      </Card>
      <Requirement />
      <Card
        title="Delete the organization"
        actions={
          <DialogButton icon={Trash2} dialog={(close) => <DestroyDialog onClose={close} />}>
            Delete
          </DialogButton>
        }
      >
        <p class="muted">
          Its engagements, files, keys and audit log go with it. The server's last organization cannot be
          deleted.
        </p>
      </Card>
    </Page>
  );
}
