import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { formatInterval } from '../../../../../formats/text/interval.ts';
import { toUrl } from '../../../../../formats/text/url.ts';
import { DEFAULT_INTERVAL_SECS, type Feed } from '../../../../../taxii/feeds/replies.ts';
import { useLoad } from '../../../data/load.ts';
import { FormDialog } from '../../../ui/dialog.tsx';
import { Loaded, Notice } from '../../../ui/feedback.tsx';
import { SelectField, TextField } from '../../../ui/fields.tsx';
import type { Entries } from '../../../ui/form.tsx';
import { useSharedRecord } from '../../../ui/shared-record.tsx';
import { exchange } from '../connection.ts';
import { useFeedCreation } from '../creations.ts';
import { CredentialFields, credentialsIn } from './credentials.tsx';

const INTERVALS: Record<number, string> = {
  60: 'Every minute',
  300: 'Every 5 minutes',
  900: 'Every 15 minutes',
  3600: 'Every hour',
  21600: 'Every 6 hours',
  86400: 'Every day',
  604800: 'Every week',
};

export function intervalLabel(secs: unknown): string {
  return INTERVALS[Number(secs)] ?? `Every ${formatInterval(Number(secs))}`;
}

interface Props {
  /** The one to edit. Without it, a feed is added. */
  feed?: Feed;
  onClose(): void;
}

export function FeedDialog({ feed, onClose }: Props): JSX.Element {
  const { management } = exchange;
  const [interval, setIntervalSecs] = useState(feed?.interval_secs ?? DEFAULT_INTERVAL_SECS);
  const [collection, setCollection] = useState(feed?.collection ?? '');
  const [url, setUrl] = useState(feed?.url ?? '');
  const shared = useSharedRecord('this feed', feed, {
    views: {
      interval_secs: {
        label: 'Fetch',
        describe: intervalLabel,
        take: (secs) => setIntervalSecs(Number(secs)),
      },
    },
  });
  const collections = useLoad(() => management.listCollections(), []);
  const addOnce = useFeedCreation();
  const chosen = collections.data?.find(({ id }) => id === collection);
  const losesCredentials = !!feed?.credentials.length && toUrl(url)?.origin !== toUrl(feed.url)?.origin;
  const stored = (!losesCredentials && feed?.credentials) || [];
  const intervals = [
    ...new Set([...Object.keys(INTERVALS).map(Number), feed?.interval_secs ?? interval, interval]),
  ];

  async function save(entries: Entries): Promise<unknown> {
    const credentials = await credentialsIn(entries, stored);
    const fields = { url: url.trim(), collection, interval_secs: interval, ...credentials };
    if (!feed) return addOnce(fields);
    // A new password must not go to an address that a colleague has changed meanwhile.
    const seenWithCredentials = Object.keys(credentials).length > 0 && { url: shared.known?.url };
    return shared.save(entries.form, fields, (body) =>
      management.updateFeed(feed.id, { ...body, seen: { ...body.seen, ...seenWithCredentials } }),
    );
  }
  return (
    <FormDialog
      title={feed ? `Edit feed ${feed.id}` : 'New feed'}
      submit={feed ? shared.submit : 'Add and fetch'}
      onClose={onClose}
      onSubmit={save}
    >
      <TextField
        label="Source address"
        name="url"
        type="url"
        required
        value={url}
        onInput={(event) => setUrl(event.currentTarget.value)}
        hint={
          feed
            ? 'Another address is read from its start.'
            : 'A TAXII 2.1 collection, as in https://taxii.example.org/api/collections/ID/, or a STIX bundle.'
        }
      />
      {losesCredentials && (
        <Notice tone="warn">
          This is another server, so the stored credentials are removed. Enter its own.
        </Notice>
      )}
      <Loaded load={collections}>
        {(all) => (
          <SelectField
            label="Collection"
            name="collection"
            required
            hint={all.length === 0 ? 'Create a collection first.' : 'Where its objects go.'}
            choices={[
              ['', 'Choose one'],
              ...all.map(({ id, title, api_root_title }) => [id, `${title} (${api_root_title})`] as const),
            ]}
            chosen={collection}
            onChoose={setCollection}
          />
        )}
      </Loaded>
      {chosen?.is_public && !chosen.hidden && (
        <Notice tone="warn">Anyone can read this collection, and so what the feed stores in it.</Notice>
      )}
      <SelectField
        label="Fetch"
        name="interval_secs"
        choices={intervals.sort((a, b) => a - b).map((secs) => [String(secs), intervalLabel(secs)] as const)}
        chosen={String(interval)}
        onChoose={(secs) => setIntervalSecs(Number(secs))}
      />
      <CredentialFields stored={stored} />
      {shared.conflicts}
    </FormDialog>
  );
}
