import { History } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import {
  ACTIONS,
  type Actor,
  type AuditEntry,
  type AuditedAction,
  type AuditQuery,
} from '../../../../taxii/audit/replies.ts';
import { summarise } from '../../../../taxii/audit/summary.ts';
import { useLoad } from '../../data/load.ts';
import { useLocation } from '../../navigation/location.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog, DialogButton } from '../../ui/dialog.tsx';
import { Empty, Loaded } from '../../ui/feedback.tsx';
import { type Filter, FilterControl } from '../../ui/filters.tsx';
import { formatCount, momentOf } from '../../ui/format.ts';
import { CodeBlock, Facts } from '../../ui/layout.tsx';
import { List } from '../../ui/list.tsx';
import { localPage } from '../../ui/local-page.ts';
import { Badge, Time } from '../../ui/status.tsx';
import { Table } from '../../ui/table.tsx';
import { exchange } from './connection.ts';

const PAGE_SIZE = 50;
const PROTOCOL_NAMES = { taxii2: 'TAXII 2', taxii1: 'TAXII 1', management: 'Management' };

const ACTION_NAMES: Record<AuditedAction, string> = {
  'objects.post': 'Posted objects',
  'objects.delete': 'Deleted objects',
  'objects.prune': 'Pruned objects',
  'inbox.push': 'Pushed content',
  'content.delete': 'Deleted content',
  'subscription.change': 'Changed a subscription',
  sign_in: 'Signed in',
  'sign_in.failed': 'Failed to sign in',
  'account.create': 'Created an account',
  'account.update': 'Changed an account',
  'account.delete': 'Deleted an account',
  'account.grant': 'Changed rights',
  'account.import': 'Imported accounts',
  'account.password': 'Changed a password',
  'key.create': 'Created a key',
  'key.revoke': 'Revoked a key',
  'api_root.create': 'Created an API root',
  'api_root.update': 'Changed an API root',
  'api_root.delete': 'Deleted an API root',
  'collection.create': 'Created a collection',
  'collection.update': 'Changed a collection',
  'collection.delete': 'Deleted a collection',
  'feed.create': 'Added a feed',
  'feed.update': 'Changed a feed',
  'feed.delete': 'Deleted a feed',
  'feed.run': 'Started a feed',
  'feed.store': 'Stored objects from a feed',
  sync: 'Synchronized the configuration',
  'management.change': 'Made another change',
};

function Who({ username, key_name }: Actor): JSX.Element {
  return (
    <>
      <strong>{username}</strong> {key_name && <span class="muted">with the key {key_name}</span>}
    </>
  );
}

function EntryDialog({ entry, onClose }: { entry: AuditEntry; onClose(): void }): JSX.Element {
  return (
    <Dialog title={ACTION_NAMES[entry.action]} wide onClose={onClose}>
      <Facts
        facts={[
          ['When', new Date(entry.at).toLocaleString()],
          ['What', summarise(entry)],
          ['Account', entry.username],
          ['Key', entry.key_name],
          ['From', entry.address],
          ['Protocol', PROTOCOL_NAMES[entry.protocol]],
          ['Collection', entry.collection_title],
          ['Collection ID', entry.collection_id],
        ]}
      />
      {Object.keys(entry.details).length > 0 && (
        <details>
          <summary>The whole record, as JSON</summary>
          <CodeBlock>{JSON.stringify(entry.details, null, 2)}</CodeBlock>
        </details>
      )}
    </Dialog>
  );
}

function Entries({ filters }: { filters: AuditQuery }): JSX.Element {
  const [cursors, setCursors] = useState<string[]>([]);
  const cursor = cursors.at(-1);
  const page = useLoad(
    () => exchange.management.readAudit({ ...filters, limit: PAGE_SIZE, cursor }),
    [cursor],
  );
  return (
    <Loaded load={page}>
      {({ entries, next }) =>
        entries.length === 0 && !cursor ? (
          <Empty icon={History} title="No entries">
            Posts, deletions, sign-ins and changes are listed here.
          </Empty>
        ) : (
          <>
            <Table
              label="Audit trail"
              items={entries}
              columns={[
                { title: 'When', cell: ({ at }) => <Time at={at} /> },
                { title: 'Account', cell: (entry) => <Who {...entry} /> },
                {
                  title: 'Action',
                  kind: 'main',
                  cell: (entry) => (
                    <>
                      <Badge tone={entry.action === 'sign_in.failed' ? 'warn' : undefined}>
                        {ACTION_NAMES[entry.action]}
                      </Badge>{' '}
                      {summarise(entry)}
                    </>
                  ),
                },
                { title: 'Collection', kind: 'minor', cell: (entry) => entry.collection_title },
                {
                  title: 'Details',
                  kind: 'actions',
                  cell: (entry) => (
                    <DialogButton
                      kind="quiet"
                      dialog={(close) => <EntryDialog entry={entry} onClose={close} />}
                    >
                      Details
                    </DialogButton>
                  ),
                },
              ]}
            />
            <div class="row pager">
              <span class="grow" />
              <Button disabled={!cursor} onClick={() => setCursors(cursors.slice(0, -1))}>
                Newer
              </Button>
              <Button
                disabled={!next || next === cursor}
                onClick={() => next && setCursors([...cursors, next])}
              >
                Older
              </Button>
            </div>
          </>
        )
      }
    </Loaded>
  );
}

async function loadChoices(): Promise<Filter[]> {
  const { management } = exchange;
  const [accounts, collections, feeds] = await Promise.all([
    management.listAccounts(),
    management.listCollections(),
    management.listDataCollections(),
  ]);
  const names = new Set([...accounts.map(({ username }) => username), 'anonymous', 'operator']);
  return [
    { name: 'account', label: 'Account', choices: [...names].map((name) => [name, name] as const) },
    {
      name: 'collection',
      label: 'Collection',
      choices: [
        ...collections.map(({ id, title }) => [id, title] as const),
        ...feeds.map(({ name }) => [name, `${name} (TAXII 1)`] as const),
      ],
    },
  ];
}

export function Audit(): JSX.Element {
  const { account, collection, action, from, to } = useLocation().query;
  const filters = {
    account,
    collection,
    action,
    since: momentOf(from, '00:00'),
    until: momentOf(to, '24:00'),
  };
  const controls: Filter[] = [
    ...(useLoad(loadChoices, []).data ?? []),
    { name: 'action', label: 'Action', choices: ACTIONS.map((name) => [name, ACTION_NAMES[name]] as const) },
    { name: 'from', label: 'From', isDay: true },
    { name: 'to', label: 'To', isDay: true },
  ];
  return (
    <>
      <div class="row toolbar">
        {controls.map((control) => (
          <FilterControl key={control.name} {...control} />
        ))}
      </div>
      <Entries key={JSON.stringify(filters)} filters={filters} />
    </>
  );
}

export function Polls(): JSX.Element {
  return (
    <List
      label="Polls"
      load={async (query) =>
        localPage(
          await exchange.management.listPolls(),
          query,
          (poll) => `${poll.username} ${poll.collection_title}`,
        )
      }
      filters={[{ name: 'q', label: 'Search polls' }]}
      columns={[
        { title: 'Account', cell: (poll) => <Who {...poll} /> },
        {
          title: 'Collection',
          kind: 'main',
          cell: (poll) => (
            <>
              {poll.collection_title} <span class="muted">{PROTOCOL_NAMES[poll.protocol]}</span>
            </>
          ),
        },
        { title: 'Last poll', cell: (poll) => <Time at={poll.last_polled_at} /> },
        { title: 'It took', kind: 'number', cell: (poll) => formatCount(poll.last_taken) },
        { title: 'Requests', kind: 'number', cell: (poll) => formatCount(poll.total_requests) },
        { title: 'Taken in all', kind: 'number', cell: (poll) => formatCount(poll.total_taken) },
      ]}
      empty={
        <Empty title="Nobody has polled yet">
          Each account's last read of each collection is listed here.
        </Empty>
      }
    />
  );
}
