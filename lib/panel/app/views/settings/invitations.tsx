import type { JSX } from 'preact';
import { labelOf } from '../../../../formats/text/words.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useIdentity } from '../../data/session.ts';
import { DeleteButton } from '../../ui/dialog.tsx';
import { Failure } from '../../ui/feedback.tsx';
import { Card } from '../../ui/layout.tsx';
import { Badge, Time } from '../../ui/status.tsx';
import { Table } from '../../ui/table.tsx';

/** Shown only while there are any. */
export function OpenInvitations(): JSX.Element {
  const org_id = useIdentity().org.id;
  const { data, error, reload } = useLoad(async () => {
    const all = [];
    for await (const each of api.items('GET /orgs/{org_id}/invitations', { org_id })) all.push(each);
    return all;
  }, [org_id]);
  if (!data?.length) return <Failure error={error} retry={reload} />;
  return (
    <Card title="Open invitations">
      <Table
        label="Open invitations"
        items={data}
        columns={[
          {
            title: 'For',
            kind: 'main',
            cell: ({ id, note, access }) => (
              <>
                <strong>{note || `Invitation ${id}`}</strong>{' '}
                {access === 'assigned' && <Badge>Assigned engagements only</Badge>}
              </>
            ),
          },
          { title: 'Role', cell: ({ role }) => labelOf(role) },
          { title: 'Invited by', kind: 'minor', cell: ({ invited_by }) => invited_by },
          { title: 'Expires', kind: 'minor', cell: ({ expires_at }) => <Time at={expires_at} /> },
          {
            title: 'Actions',
            kind: 'actions',
            cell: ({ id: invitation_id, note }) => (
              <DeleteButton
                verb="Revoke"
                what={`the invitation ${note ? `for ${note}` : invitation_id}`}
                consequence="Its link stops working."
                action={() =>
                  api.call('DELETE /orgs/{org_id}/invitations/{invitation_id}', { org_id, invitation_id })
                }
              />
            ),
          },
        ]}
      />
    </Card>
  );
}
