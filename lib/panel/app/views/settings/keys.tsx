import { KeyRound, Plus } from 'lucide-preact';
import type { JSX } from 'preact';
import { describeDescendants } from '../../../../client/key-descendants.ts';
import { labelOf } from '../../../../formats/text/words.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useHasRole } from '../../data/session.ts';
import { DeleteButton, DialogButton } from '../../ui/dialog.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { Page } from '../../ui/layout.tsx';
import { List } from '../../ui/list.tsx';
import { Badge, Time } from '../../ui/status.tsx';
import { useEngagementNames } from './engagement-names.ts';
import { KeyDialog } from './key-dialog.tsx';
import { NeedsRole } from './needs-role.tsx';

function Expiry({ at }: { at: string | null }): JSX.Element {
  if (!at) return <span class="muted">Never</span>;
  return Date.parse(at) < Date.now() ? <Badge tone="bad">Expired</Badge> : <Time at={at} />;
}

function Revocation({ key_id }: { key_id: number }): JSX.Element {
  const { data } = useLoad(() => api.call('GET /api-keys/{key_id}/descendants', { key_id }), [key_id], {
    once: true,
  });
  const more = data ? describeDescendants(data) : 'any keys and invitations';
  return <>Whatever uses it is refused from now on.{more && ` This also ends ${more} made with it.`}</>;
}

export default function Keys(): JSX.Element {
  const engagements = useEngagementNames();
  const isAdmin = useHasRole('admin');
  if (!useHasRole('member')) return <NeedsRole title="API keys" least="member" />;
  const create = (
    <DialogButton
      kind="primary"
      icon={Plus}
      dialog={(close) => <KeyDialog engagements={engagements} onClose={close} />}
    >
      New key
    </DialogButton>
  );
  return (
    <Page title="API keys" actions={create}>
      <List
        label="API keys"
        load={(query) => api.call('GET /api-keys', { query })}
        filters={[
          { name: 'q', label: 'Search keys' },
          { name: 'pentest_id', label: 'Engagement', choices: [...engagements] },
        ]}
        columns={[
          {
            title: 'Name',
            sort: 'name',
            kind: 'main',
            cell: ({ name, pentest_id, parent_name, can_change_scope, can_publish }) => (
              <>
                <strong>{name}</strong>{' '}
                <span class="muted">
                  {pentest_id
                    ? (engagements.get(String(pentest_id)) ?? `Engagement ${pentest_id}`)
                    : 'All engagements'}
                  {parent_name && `, made with the key ${parent_name}`}
                </span>{' '}
                {pentest_id && can_change_scope && <Badge tone="warn">May widen scope</Badge>}{' '}
                {pentest_id && can_publish && <Badge tone="warn">May publish findings</Badge>}
              </>
            ),
          },
          { title: 'Prefix', kind: 'minor', cell: ({ prefix }) => <code>{prefix}</code> },
          isAdmin && { title: 'Acts for', kind: 'minor', cell: ({ username }) => username },
          { title: 'Role', cell: ({ role }) => labelOf(role) },
          {
            title: 'Last used',
            sort: 'last_used_at',
            kind: 'minor',
            cell: ({ last_used_at }) =>
              last_used_at ? <Time at={last_used_at} /> : <span class="muted">Never</span>,
          },
          { title: 'Expires', sort: 'expires_at', cell: ({ expires_at }) => <Expiry at={expires_at} /> },
          {
            title: 'Actions',
            kind: 'actions',
            cell: ({ id, name }) => (
              <DeleteButton
                verb="Revoke"
                what={`the key ${name}`}
                consequence={<Revocation key_id={id} />}
                action={() => api.call('DELETE /api-keys/{key_id}', { key_id: id })}
              />
            ),
          },
        ]}
        empty={
          <Empty icon={KeyRound} title="No API keys yet">
            A key lets a script, or an AI agent through MCP, work in your name.
          </Empty>
        }
      />
    </Page>
  );
}
