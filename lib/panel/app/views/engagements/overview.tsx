import { labelOf } from '../../../../formats/text/words.ts';
import './overview.css';
import type { JSX } from 'preact';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { assetHref, engagementHref, findingHref } from '../../navigation/links.ts';
import { Button } from '../../ui/button.tsx';
import { Empty, Loaded, Notice } from '../../ui/feedback.tsx';
import { formatCount, formatDate } from '../../ui/format.ts';
import { Card, Page } from '../../ui/layout.tsx';
import { Badge, Time, Word } from '../../ui/status.tsx';
import { ACCEPTED } from '../findings/statuses.ts';
import { CheckCoverage, ScanFunnel, SeverityChart, type Summary } from './charts.tsx';
import { Phases } from './phases.tsx';
import { Waiting } from './waiting.tsx';

const RECENT_SHOWN = 9;
const RECENT_PER_TYPE = 2;

function Totals({ counts, severity_without_drafts }: Summary): JSX.Element {
  const { id } = usePentest();
  const totals = [
    ['Assets', counts.assets, engagementHref(id, 'assets')],
    ['Open ports', counts.ports, engagementHref(id, 'ports', { state: 'open', repeats: 'false' })],
    [
      'Findings, without drafts',
      severity_without_drafts.total,
      engagementHref(id, 'findings', { status: ACCEPTED }),
    ],
    ['Imports', counts.imports, engagementHref(id, 'imports')],
  ] as const;
  return (
    <div class="overview-totals">
      {totals.map(([label, count, href]) => (
        <a key={label} class="card" href={href}>
          <small>{label}</small>
          <strong>{formatCount(count)}</strong>
        </a>
      ))}
    </div>
  );
}

function hrefOfRecent(pentestId: number, { type, id }: Summary['recent'][number]): string | undefined {
  if (type === 'finding') return findingHref(pentestId, id);
  if (type === 'asset') return assetHref(pentestId, id);
  return type === 'import' ? engagementHref(pentestId, 'imports') : undefined;
}

function RecentActivity({ recent }: Pick<Summary, 'recent'>): JSX.Element {
  const pentestId = usePentest().id;
  const varied = recent.filter(
    (item) => recent.filter(({ type }) => type === item.type).indexOf(item) < RECENT_PER_TYPE,
  );
  return (
    <Card title="Recent activity">
      {recent.length === 0 && (
        <Empty title="Nothing yet">New assets, findings and imports appear here.</Empty>
      )}
      <ul class="rows">
        {varied.slice(0, RECENT_SHOWN).map((item) => {
          const href = hrefOfRecent(pentestId, item);
          return (
            <li key={`${item.type}:${item.id}`} class="row">
              <small class="overview-type">{labelOf(item.type)}</small>
              <span class="grow clipped">{href ? <a href={href}>{item.title}</a> : item.title}</span>
              <Time at={item.at} />
            </li>
          );
        })}
      </ul>
    </Card>
  );
}

export default function Overview(): JSX.Element {
  const { id, name, code, client, status, starts_on, ends_on, scans_paused } = usePentest();
  const canEdit = useCanEdit();
  const summary = useLoad(() => api.call('GET /pentests/{pentest_id}/summary', { pentest_id: id }), [], {
    onFocus: true,
  });
  const dates = [starts_on && `from ${formatDate(starts_on)}`, ends_on && `to ${formatDate(ends_on)}`];
  const about = [client, code, dates.filter(Boolean).join(' ')].filter(Boolean).join(' · ');
  return (
    <Page
      title={name}
      badges={
        <>
          <Word value={status} />
          {scans_paused && <Badge tone="warn">Scanning paused</Badge>}
        </>
      }
      actions={<span class="muted">{about}</span>}
    >
      <Loaded load={summary}>
        {(figures) => (
          <>
            {canEdit && figures.counts.assets + figures.counts.ip_ranges === 0 && (
              <Notice tone="accent">
                <span class="grow">Start with the client's scope. Scans reach only what is in it.</span>
                <Button kind="primary" href={engagementHref(id, 'scope', { tab: 'paste' })}>
                  Add scope
                </Button>
              </Notice>
            )}
            <Totals {...figures} />
            <Waiting triage={figures.triage} />
            <div class="columns overview-charts">
              <SeverityChart {...figures} />
              <CheckCoverage coverage={figures.coverage} />
              <ScanFunnel />
            </div>
            <div class="columns">
              <Phases phases={figures.phases} />
              <RecentActivity recent={figures.recent} />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
