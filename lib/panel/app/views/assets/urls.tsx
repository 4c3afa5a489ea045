import type { JSX } from 'preact';
import type { Asset } from '../../../../tracker/assets/schemas.ts';
import { api } from '../../data/client.ts';
import { assetHref } from '../../navigation/links.ts';
import { setQuery, useLocation } from '../../navigation/location.ts';
import { Empty } from '../../ui/feedback.tsx';
import { Checkbox } from '../../ui/fields.tsx';
import { List } from '../../ui/list.tsx';
import { Time } from '../../ui/status.tsx';

export function Urls({ asset: { id: asset_id, pentest_id } }: { asset: Asset }): JSX.Element {
  const earlier = useLocation().query.from === 'earlier';
  const route = `GET /pentests/{pentest_id}/assets/urls${earlier ? '/from-previous' : ''}` as const;
  return (
    <List
      label="URLs"
      load={(query) => api.call(route, { pentest_id, query: { ...query, asset_id } })}
      inputs={[route]}
      filters={[{ name: 'q', label: 'Search URLs' }]}
      actions={
        <Checkbox
          label="From earlier engagements"
          checked={earlier}
          onChange={() => setQuery({ from: earlier ? undefined : 'earlier' })}
        />
      }
      columns={[
        {
          title: 'URL',
          kind: 'main',
          cell: (url) =>
            url.observation_id === null && url.asset_id !== asset_id ? (
              <a href={assetHref(url.pentest_id, url.asset_id)}>{url.value}</a>
            ) : (
              url.value
            ),
        },
        earlier && {
          title: 'Engagement',
          cell: (url) => (
            <a class="assets-short" href={assetHref(url.pentest_id, url.asset_id, 'urls')}>
              {url.pentest_name}
            </a>
          ),
        },
        { title: 'Source', kind: 'minor', cell: ({ source }) => <span class="assets-short">{source}</span> },
        { title: 'Last seen', kind: 'minor', cell: ({ last_seen }) => <Time at={last_seen} /> },
      ]}
      empty={
        <Empty title={earlier ? 'No earlier engagement saw a URL here' : 'No URLs yet'}>
          URLs on this host are gathered from assets, observations and imports.
        </Empty>
      }
    />
  );
}
