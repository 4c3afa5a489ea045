import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ReplyOf } from '../../../../client/tracker.ts';
import type { AccessLevel, Role } from '../../../../tracker/operations/roles.ts';
import { INVITATION_DAYS } from '../../../../tracker/vocabularies.ts';
import { api, serverUrl } from '../../data/client.ts';
import { useCreationKey } from '../../data/creation-key.ts';
import { AlreadyCreated, unlessGone } from '../../data/retries.ts';
import { useIdentity } from '../../data/session.ts';
import { CancelButton, Dialog } from '../../ui/dialog.tsx';
import { SelectField, TextField } from '../../ui/fields.tsx';
import { type Entries, Form } from '../../ui/form.tsx';
import { formatDate, plural } from '../../ui/format.ts';
import { NewKeyDialog } from '../../ui/new-key.tsx';

type NewInvitation = ReplyOf<'POST /orgs/{org_id}/invitations'>;

const DAY_MS = 86_400_000;
// Short of the longest, which a browser's fast clock would overstep.
const LIFETIMES = [1, 3, INVITATION_DAYS.usual, 14, 28].map(
  (days) => [String(days), `In ${plural(days, 'day')}`] as const,
);

/** `children` are the fields for the role and access. */
export function InvitationDialog({
  onClose,
  children,
}: {
  onClose(): void;
  children: ComponentChildren;
}): JSX.Element {
  const { org } = useIdentity();
  const [made, setMade] = useState<NewInvitation | undefined>(undefined);
  const [days, setDays] = useState(String(INVITATION_DAYS.usual));
  const creationKey = useCreationKey('invitation');
  if (made) {
    return (
      <NewKeyDialog title="Your invitation link" noun="link" secret={made.url} onClose={onClose}>
        <p>
          Send it privately: whoever opens it can join {org.name} as {made.role}. It works once, until{' '}
          {formatDate(made.expires_at.slice(0, 10))}.
        </p>
      </NewKeyDialog>
    );
  }

  async function invite(entries: Entries): Promise<void> {
    const org_id = org.id;
    const body = {
      note: entries.optional('note'),
      role: entries.text<Role>('role'),
      access: entries.text<AccessLevel>('access') || null,
      expires_at: new Date(Date.now() + Number(days) * DAY_MS).toISOString(),
      base_url: serverUrl,
    };
    const create = (): Promise<NewInvitation> =>
      api.call('POST /orgs/{org_id}/invitations', { org_id, body, headers: creationKey.headers() });
    const created = await create().catch(async (error) => {
      if (!(error instanceof AlreadyCreated)) throw error;
      // An earlier attempt arrived, and nobody saw its link.
      await api
        .call('DELETE /orgs/{org_id}/invitations/{invitation_id}', { org_id, invitation_id: error.id })
        .catch(unlessGone);
      creationKey.forget();
      return create();
    });
    creationKey.forget();
    setMade(created);
  }
  return (
    <Dialog title="Invite someone" onClose={onClose}>
      <Form submit="Create link" onSubmit={invite} extra={<CancelButton />}>
        <p class="muted">You get a link to send them. They choose a password, or join with their account.</p>
        <TextField label="Note" name="note" hint="Whom it is for. Only admins read this." />
        {children}
        <SelectField label="Expires" name="expires_at" choices={LIFETIMES} chosen={days} onChoose={setDays} />
      </Form>
    </Dialog>
  );
}
