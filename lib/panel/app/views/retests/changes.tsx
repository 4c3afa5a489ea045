import { GitCompare } from 'lucide-preact';
import type { JSX } from 'preact';
import { labelOf } from '../../../../formats/text/words.ts';
import type { Diff } from '../../../../tracker/retests/schemas.ts';
import { changeKinds } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { usePentest } from '../../data/session.ts';
import { hrefOf, setQuery, useLocation } from '../../navigation/location.ts';
import { Empty, Loaded, Notice } from '../../ui/feedback.tsx';
import { Options } from '../../ui/fields.tsx';
import { formatCount } from '../../ui/format.ts';
import { Facts, Page } from '../../ui/layout.tsx';
import { Pager } from '../../ui/list.tsx';
import { loadDiff } from './diff.ts';
import { StartRetest } from './start.tsx';
import { changeLabel, FindingChanges, HostChanges, PortChanges } from './tables.tsx';

const TABLES = { findings: FindingChanges, hosts: HostChanges, ports: PortChanges };
const PARTS = ['findings', 'hosts', 'ports'] as const;

function Parts({ diff }: { diff: Diff }): JSX.Element {
  const { path, query } = useLocation();
  const open = PARTS.find((part) => part === query.tab) ?? 'findings';
  const ChangeTable = TABLES[open];
  return (
    <>
      {diff.limited && (
        <Notice>You have no access to the earlier test, so only this retest's findings are compared.</Notice>
      )}
      <nav class="tabs" aria-label="Sections">
        {PARTS.map((tab) => (
          <a
            key={tab}
            href={hrefOf(path, { ...query, page: undefined, tab })}
            aria-current={tab === open && 'page'}
          >
            {labelOf(tab)} <span class="muted">{formatCount(diff[tab].total)}</span>
          </a>
        ))}
      </nav>
      <Facts
        facts={changeKinds.map((change) => [
          changeLabel(change, open),
          formatCount(diff.counts[open][change]),
        ])}
      />
      {diff[open].items.length === 0 ? (
        <Empty title={`No ${open} to show`} />
      ) : (
        <>
          <ChangeTable diff={diff} />
          <Pager {...diff[open]} />
        </>
      )}
    </>
  );
}

function Comparison({ against }: { against: string }): JSX.Element {
  const { id: pentest_id, retest_of } = usePentest();
  const { change, page } = useLocation().query;
  // Unless the original is named, someone who cannot see it still gets the findings.
  const query = { against: against === `${retest_of}` ? '' : against, change, page };
  const load = useLoad(() => loadDiff(pentest_id, query), [query]);
  return <Loaded load={load}>{(diff) => <Parts diff={diff} />}</Loaded>;
}

export default function Changes(): JSX.Element {
  const { id, retest_of } = usePentest();
  const { against = `${retest_of ?? ''}`, change = '' } = useLocation().query;
  const others =
    useLoad(() => api.call('GET /pentests', { query: { page_size: 500 } }), []).data?.items ?? [];
  const choices = others
    .filter((other) => other.id !== id)
    .map((other): [string, string] => [
      `${other.id}`,
      `Since ${other.code}${other.id === retest_of ? ' (original)' : ''}`,
    ]);
  if (retest_of && !others.some((other) => other.id === retest_of))
    choices.unshift([`${retest_of}`, 'Since the original']);
  return (
    <Page title="Changes" actions={<StartRetest />}>
      <div class="row toolbar">
        <select
          aria-label="Compare with"
          onChange={(event) => setQuery({ against: event.currentTarget.value })}
        >
          <Options choices={retest_of ? choices : [['', 'Compare with…'], ...choices]} chosen={against} />
        </select>
        {against && (
          <select aria-label="Change" onChange={(event) => setQuery({ change: event.currentTarget.value })}>
            <Options choices={[['', 'Any change'], ...changeKinds]} chosen={change} />
          </select>
        )}
      </div>
      {against ? (
        <Comparison key={against} against={against} />
      ) : (
        <Empty icon={GitCompare} title="Nothing to compare with">
          Start a retest, or choose an earlier engagement, to see which findings, hosts and ports are new,
          changed or gone.
        </Empty>
      )}
    </Page>
  );
}
