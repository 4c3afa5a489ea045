import './matches.css';
import { Siren } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Link, Match, MatchedValue } from '../../../../matches/schemas.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useHasRole, usePentest } from '../../data/session.ts';
import { assetHref } from '../../navigation/links.ts';
import { Empty, Loaded, Notice } from '../../ui/feedback.tsx';
import { formatCount } from '../../ui/format.ts';
import { Facts, Page } from '../../ui/layout.tsx';
import { List } from '../../ui/list.tsx';
import { LinkButton, Links } from './links.tsx';

const KINDS: [string, string][] = [
  ['ip', 'Addresses'],
  ['domain', 'Names'],
  ['url', 'URLs'],
];

function MatchDetails({ match, links }: { match: Match; links: Link[] }): JSX.Element {
  return (
    <details>
      <summary>
        {match.name ?? (match.operator ? 'Unnamed indicator' : 'Observable')}{' '}
        <span class="muted">{match.how === 'range' ? `in ${match.stated}` : 'exact'}</span>
      </summary>
      <Facts
        facts={[
          ['Collection', links.find(({ id }) => id === match.link_id)?.title],
          ['Object', match.object_id],
          ['Matched', `${match.path} ${match.operator ?? 'is'} ${match.stated}`],
          ['Pattern', match.pattern && <code>{match.pattern}</code>],
          ['Valid until', match.valid_until],
        ]}
      />
    </details>
  );
}

function recordedAs({ value, sources }: MatchedValue): string {
  const roles = sources.map((source) => (source.value === value ? source.type : `host of an ${source.type}`));
  return [...new Set(roles)].join(', ');
}

function Matches({ links }: { links: Link[] }): JSX.Element {
  const pentest_id = usePentest().id;
  const [unreadable, setUnreadable] = useState(0);
  return (
    <>
      <List
        label="Threat matches"
        load={async (query) => {
          const reply = await api.call('GET /pentests/{pentest_id}/intel', { pentest_id, query });
          setUnreadable(reply.links.reduce((sum, link) => sum + link.unreadable, 0));
          return reply;
        }}
        keyOf={({ value }) => value}
        filters={[
          { name: 'q', label: 'Search matches' },
          { name: 'kind', label: 'Kind', choices: KINDS },
        ]}
        empty={
          <Empty icon={Siren} title="No threat matches">
            No address, name or URL of this engagement appears in a collection whose link works.
          </Empty>
        }
        columns={[
          {
            title: 'Value',
            cell: ({ value, sources: [source] }) => (
              <div class="match-lines match-value">
                <a href={source && assetHref(pentest_id, source.asset_id)}>{value}</a>
              </div>
            ),
          },
          {
            title: 'Recorded as',
            kind: 'minor',
            cell: (item) => <span class="muted">{recordedAs(item)}</span>,
          },
          {
            title: 'Appears in',
            kind: 'main',
            cell: ({ matches, match_count }) => (
              <div class="match-lines">
                {matches.map((match) => (
                  <MatchDetails
                    key={`${match.link_id} ${match.object_id} ${match.stated}`}
                    match={match}
                    links={links}
                  />
                ))}
                {match_count > matches.length && (
                  <span class="muted">and {formatCount(match_count - matches.length)} more</span>
                )}
              </div>
            ),
          },
        ]}
      />
      {unreadable > 0 && <Notice>Indicators skipped for a broken pattern: {formatCount(unreadable)}</Notice>}
    </>
  );
}

export default function ThreatMatches(): JSX.Element {
  const isAdmin = useHasRole('admin');
  const load = useLoad(() => api.call('GET /org/intel-links', { query: { page_size: 500 } }), []);
  return (
    <Page title="Threat matches" actions={isAdmin && <LinkButton />}>
      <Loaded load={load}>
        {({ items: links }) =>
          links.length === 0 ? (
            <Empty icon={Siren} title="No collection is linked">
              Once an admin links a TAXII collection, this page shows which of the engagement's addresses,
              names and URLs appear in it.
            </Empty>
          ) : (
            <>
              {links.map(
                ({ id, problem }) =>
                  problem && (
                    <Notice key={id} tone="bad">
                      {problem}.
                    </Notice>
                  ),
              )}
              {links.some(({ status }) => status === 'working') && <Matches links={links} />}
              <Links links={links} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
