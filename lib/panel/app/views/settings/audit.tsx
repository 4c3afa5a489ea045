import { History } from 'lucide-preact';
import type { JSX } from 'preact';
import type { ItemOf } from '../../../../client/tracker.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useHasRole, useIdentity } from '../../data/session.ts';
import { Dialog, DialogButton } from '../../ui/dialog.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { momentOf } from '../../ui/format.ts';
import { CodeBlock, Facts, Page } from '../../ui/layout.tsx';
import { List } from '../../ui/list.tsx';
import { Time } from '../../ui/status.tsx';
import { useEngagementNames } from './engagement-names.ts';
import { NeedsRole } from './needs-role.tsx';

function EntryDialog({ entry, onClose }: { entry: ItemOf<'GET /audit'>; onClose(): void }): JSX.Element {
  return (
    <Dialog title="Audit entry" wide onClose={onClose}>
      <p>{entry.sentence}</p>
      <Facts
        facts={[
          ['When', new Date(entry.created_at).toLocaleString()],
          ['User', entry.username],
          ['API key', entry.key_name],
          ['From', entry.address],
          ['Action', entry.action],
          ['Path', entry.path],
        ]}
      />
      {Object.keys(entry.details).length > 0 && (
        <CodeBlock>{JSON.stringify(entry.details, null, 2)}</CodeBlock>
      )}
    </Dialog>
  );
}

export default function Audit(): JSX.Element {
  const org_id = useIdentity().org.id;
  const engagements = useEngagementNames();
  const members = useLoad(
    () => api.call('GET /orgs/{org_id}/members', { org_id, query: { page_size: 500, sort: 'username' } }),
    [],
  );
  if (!useHasRole('admin')) return <NeedsRole title="Audit log" least="admin" />;
  return (
    <Page title="Audit log">
      <List
        label="Audit log"
        load={({ from, to, ...query }: { from?: string; to?: string }) =>
          api.call('GET /audit', {
            query: { ...query, since: momentOf(from, '00:00'), until: momentOf(to, '24:00') },
          })
        }
        filters={[
          { name: 'q', label: 'Search the log' },
          {
            name: 'user_id',
            label: 'User',
            choices: members.data?.items.map(({ id, username }) => [String(id), username] as const) ?? [],
          },
          { name: 'pentest_id', label: 'Engagement', choices: [...engagements] },
          { name: 'from', label: 'From', isDay: true },
          { name: 'to', label: 'To', isDay: true },
        ]}
        columns={[
          { title: 'When', sort: 'created_at', cell: ({ created_at }) => <Time at={created_at} /> },
          {
            title: 'Change',
            kind: 'main',
            cell: ({ sentence, key_name }) => (
              <>
                {sentence} {key_name && <span class="muted">· with the key {key_name}</span>}
              </>
            ),
          },
          {
            title: 'Engagement',
            kind: 'minor',
            cell: ({ pentest_id }) => engagements.get(String(pentest_id)),
          },
          {
            title: 'Details',
            kind: 'actions',
            cell: (entry) => (
              <DialogButton kind="quiet" dialog={(close) => <EntryDialog entry={entry} onClose={close} />}>
                Details
              </DialogButton>
            ),
          },
        ]}
        empty={
          <Empty icon={History} title="Nothing has been recorded yet">
            Every change in the organization is listed here.
          </Empty>
        }
      />
    </Page>
  );
}
