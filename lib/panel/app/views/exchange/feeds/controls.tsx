import { Pause, Pencil, Play, RefreshCw } from 'lucide-preact';
import type { JSX } from 'preact';
import { labelOf } from '../../../../../formats/text/words.ts';
import type { Feed } from '../../../../../taxii/feeds/replies.ts';
import { ActionButton, type ButtonLook } from '../../../ui/button.tsx';
import { DeleteButton, DialogButton } from '../../../ui/dialog.tsx';
import { Badge, type Tone } from '../../../ui/status.tsx';
import { exchange } from '../connection.ts';
import { FeedDialog } from './dialog.tsx';

const { management } = exchange;

const TONES: Record<Feed['status'], Tone> = {
  running: 'accent',
  waiting: 'good',
  failing: 'bad',
  paused: 'neutral',
};

/** A feed that waits starts by itself, so it is watched too. */
export function pollMsFor(feeds: Feed[]): number {
  return feeds.some(({ status }) => status === 'running') ? 1000 : 10_000;
}

export function FeedStatus({ feed: { status } }: { feed: Feed }): JSX.Element {
  return <Badge tone={TONES[status]}>{status === 'waiting' ? 'Up to date' : labelOf(status)}</Badge>;
}

interface Props {
  feed: Feed;
  /** Icons only, for a row of a table. */
  inRow?: boolean;
  onDeleted?(): void;
}

export function FeedButtons({ feed, inRow, onDeleted }: Props): JSX.Element {
  const { id, paused } = feed;
  const look = (verb: string, words = verb): ButtonLook =>
    inRow ? { kind: 'quiet', label: `${verb} feed ${id}` } : { children: words };
  return (
    <>
      <ActionButton
        icon={RefreshCw}
        {...look('Run', 'Run now')}
        disabled={paused}
        action={() => management.runFeed(id)}
      />
      <ActionButton
        icon={paused ? Play : Pause}
        {...look(paused ? 'Resume' : 'Pause')}
        action={() => management.updateFeed(id, { paused: !paused })}
      />
      <DialogButton
        icon={Pencil}
        {...look('Edit')}
        pinned
        dialog={(close) => <FeedDialog feed={feed} onClose={close} />}
      />
      <DeleteButton
        {...look('Delete')}
        what={`feed ${id}`}
        consequence={`Nothing more is fetched from ${feed.url}, and its credentials are forgotten. The objects that it stored stay in ${feed.collection_title}.`}
        action={() => management.deleteFeed(id).then(onDeleted)}
      />
    </>
  );
}
