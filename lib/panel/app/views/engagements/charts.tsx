import type { JSX } from 'preact';
import type { ReplyOf } from '../../../../client/tracker.ts';
import { labelOf } from '../../../../formats/text/words.ts';
import { severities } from '../../../../tracker/findings/severity.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { usePentest } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { Empty, Loaded } from '../../ui/feedback.tsx';
import { formatCount, plural } from '../../ui/format.ts';
import { Card } from '../../ui/layout.tsx';
import { ACCEPTED } from '../findings/statuses.ts';
import { Bars } from './bars.tsx';

export type Summary = ReplyOf<'GET /pentests/{pentest_id}/summary'>;

export function SeverityChart({ severity: all, severity_without_drafts: accepted }: Summary): JSX.Element {
  const { id, retest_of } = usePentest();
  const bars = severities.toReversed().map((severity) => {
    const drafts = all[severity] - accepted[severity];
    return {
      label: labelOf(severity),
      count: accepted[severity],
      tone: severity,
      href: engagementHref(id, 'findings', { severity, status: ACCEPTED }),
      aside: drafts > 0 && (
        <a href={engagementHref(id, 'findings', { severity, status: 'draft' })}>
          + {plural(drafts, 'draft')}
        </a>
      ),
    };
  });
  return (
    <Card title="Findings by severity" actions={<small>{formatCount(accepted.total)} without drafts</small>}>
      <Bars bars={bars} />
      {retest_of !== null && (
        <small>Fixed findings count here too. The report’s chart counts only what remains.</small>
      )}
    </Card>
  );
}

export function CheckCoverage({ coverage }: Pick<Summary, 'coverage'>): JSX.Element {
  const { total, done, percent, by_status } = coverage;
  const tones = {
    passed: 'good',
    failed: 'bad',
    not_applicable: 'neutral',
    in_progress: 'accent',
    todo: 'neutral',
  } as const;
  const bars = Object.entries(tones).map(([status, tone]) => ({
    label: labelOf(status),
    count: by_status[status as keyof typeof tones],
    tone,
  }));
  return (
    <Card
      title="Check coverage"
      actions={
        total > 0 && (
          <small>
            {formatCount(done)} of {formatCount(total)} done, {Math.floor(percent)}%
          </small>
        )
      }
    >
      {total > 0 ? (
        <Bars bars={bars} whole={total} />
      ) : (
        <Empty title="No checks yet">Open an asset's checks to start its catalogue.</Empty>
      )}
    </Card>
  );
}

export function ScanFunnel(): JSX.Element {
  const pentest_id = usePentest().id;
  const funnel = useLoad(() => api.call('GET /pentests/{pentest_id}/scan-coverage', { pentest_id }), []);
  return (
    <Card title="Scan funnel" actions={<small>Addresses</small>}>
      <Loaded load={funnel}>
        {({ in_scope, discovery, alive, ports, services }) =>
          in_scope ? (
            <Bars
              bars={[
                { label: 'In scope', count: in_scope, href: engagementHref(pentest_id, 'scope') },
                { label: 'Probed', count: discovery },
                { label: 'Alive', count: alive },
                { label: 'Ports scanned', count: ports },
                { label: 'Services read', count: services },
              ]}
            />
          ) : (
            <Empty title="No address is in scope">
              The funnel shows how much of the scope has been scanned.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
