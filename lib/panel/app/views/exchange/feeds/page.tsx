import { Lock, RotateCcw } from 'lucide-preact';
import type { JSX } from 'preact';
import type { FeedWithRefusals } from '../../../../../taxii/feeds/replies.ts';
import { useLoad } from '../../../data/load.ts';
import { navigate } from '../../../navigation/location.ts';
import type { ViewProps } from '../../../navigation/routes.ts';
import { ActionButton } from '../../../ui/button.tsx';
import { Empty, Loaded, Notice } from '../../../ui/feedback.tsx';
import { formatCount, plural } from '../../../ui/format.ts';
import { Card, Facts, Page } from '../../../ui/layout.tsx';
import { Time } from '../../../ui/status.tsx';
import { Table } from '../../../ui/table.tsx';
import { exchange } from '../connection.ts';
import { RequireSignIn } from '../sign-in.tsx';
import { FeedButtons, FeedStatus, pollMsFor } from './controls.tsx';
import { CREDENTIAL_LABELS } from './credentials.tsx';
import { intervalLabel } from './dialog.tsx';

const PARENT = { label: 'Feeds', href: '#/intelligence?tab=feeds' };

function Refusals({ feed: { id, paused, refused, refusals } }: { feed: FeedWithRefusals }): JSX.Element {
  return (
    <Card
      title="Refused objects"
      actions={
        <ActionButton
          icon={RotateCcw}
          disabled={paused}
          action={() => exchange.management.runFeed(id, { from_start: true })}
        >
          Read from the start
        </ActionButton>
      }
    >
      <p class="muted">
        {refused === 0 && 'None so far. '}
        {refused > refusals.length && `These are the latest ${refusals.length}. `}A refused object does not
        stop the feed. Once you have removed the cause, read the source from the start to get it.
      </p>
      {refusals.length > 0 && (
        <Table
          label="Refused objects"
          items={refusals}
          columns={[
            { title: 'Object', cell: ({ object_id }) => (object_id ? <code>{object_id}</code> : 'No id') },
            { title: 'Why', kind: 'main', cell: ({ reason }) => reason },
            { title: 'When', kind: 'minor', cell: ({ at }) => <Time at={at} /> },
          ]}
        />
      )}
    </Card>
  );
}

function Details({ feed }: { feed: FeedWithRefusals }): JSX.Element {
  const { last_error, failures, last_success_at, last_attempt_at, next_run_at } = feed;
  return (
    <>
      {last_error && (
        <Notice tone="bad">
          The last {failures > 1 ? plural(failures, 'run') : 'run'} failed: {last_error}
        </Notice>
      )}
      <Card title="Source and runs">
        <Facts
          facts={[
            ['Source', feed.url],
            ['Collection', feed.collection_title],
            ['Credentials', feed.credentials.map((name) => CREDENTIAL_LABELS[name]).join(', ') || 'None'],
            ['Fetched', intervalLabel(feed.interval_secs)],
            ['Last success', last_success_at ? <Time at={last_success_at} /> : 'Never'],
            ['Last attempt', last_attempt_at && <Time at={last_attempt_at} />],
            ['Next run', next_run_at && new Date(next_run_at).toLocaleString()],
          ]}
        />
        <Facts
          facts={[
            ['Stored', formatCount(feed.stored)],
            ['Unchanged', formatCount(feed.unchanged)],
            ['Refused', formatCount(feed.refused)],
          ]}
        />
      </Card>
      <Refusals feed={feed} />
    </>
  );
}

function FeedView({ id }: { id: string }): JSX.Element {
  const load = useLoad(() => exchange.management.getFeed(id), [id], { pollMs: (feed) => pollMsFor([feed]) });
  const feed = load.data;
  return (
    <Page
      title={`Feed ${id}`}
      parent={PARENT}
      badges={feed && <FeedStatus feed={feed} />}
      actions={feed && <FeedButtons feed={feed} onDeleted={() => navigate(PARENT.href)} />}
    >
      <Loaded load={load}>{(loaded) => <Details feed={loaded} />}</Loaded>
    </Page>
  );
}

export default function FeedPage({ params: { feed = '' } }: ViewProps): JSX.Element {
  return (
    <RequireSignIn>
      {({ isAdmin }) =>
        isAdmin ? (
          <FeedView id={feed} />
        ) : (
          <Page title="Feeds">
            <Empty icon={Lock} title="Only the exchange's administrators see its feeds" />
          </Page>
        )
      }
    </RequireSignIn>
  );
}
