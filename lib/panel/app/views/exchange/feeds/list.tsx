import { Plus, Rss } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Feed } from '../../../../../taxii/feeds/replies.ts';
import { hrefOf } from '../../../navigation/location.ts';
import { DialogButton } from '../../../ui/dialog.tsx';
import { Empty } from '../../../ui/feedback.tsx';
import { formatCount } from '../../../ui/format.ts';
import { List } from '../../../ui/list.tsx';
import { localPage } from '../../../ui/local-page.ts';
import { Time } from '../../../ui/status.tsx';
import { exchange } from '../connection.ts';
import { FeedButtons, FeedStatus, pollMsFor } from './controls.tsx';
import { FeedDialog } from './dialog.tsx';

export function Feeds(): JSX.Element {
  return (
    <List<Feed>
      label="Feeds"
      load={async (query) =>
        localPage(
          await exchange.management.listFeeds(),
          query,
          (feed) => `${feed.url} ${feed.collection_title}`,
        )
      }
      pollMs={({ items }) => pollMsFor(items)}
      filters={[{ name: 'q', label: 'Search feeds' }]}
      actions={
        <DialogButton kind="primary" icon={Plus} dialog={(close) => <FeedDialog onClose={close} />}>
          New feed
        </DialogButton>
      }
      columns={[
        {
          title: 'Source',
          kind: 'main',
          cell: ({ id, url, collection_title, last_error }) => (
            <>
              <a class="row-link" href={hrefOf(`/feeds/${id}`)}>
                {url}
              </a>
              <div class="muted">
                Feed {id}, into {collection_title}
              </div>
              {last_error && <div class="exchange-feed-error">{last_error}</div>}
            </>
          ),
        },
        { title: 'Status', cell: (feed) => <FeedStatus feed={feed} /> },
        {
          title: 'Last success',
          kind: 'minor',
          cell: ({ last_success_at: at }) => (at ? <Time at={at} /> : 'Never'),
        },
        { title: 'Stored', kind: 'number', cell: ({ stored }) => formatCount(stored) },
        { title: 'Refused', kind: 'number', cell: ({ refused }) => formatCount(refused) },
        {
          title: 'Actions',
          kind: 'actions',
          cell: (feed) => (
            <div class="cell-buttons">
              <FeedButtons feed={feed} inRow />
            </div>
          ),
        },
      ]}
      empty={
        <Empty icon={Rss} title="No feeds yet">
          A feed copies another server's TAXII collection, or a STIX bundle at an address, into one of your
          collections, and keeps it up to date.
        </Empty>
      }
    />
  );
}
