import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { CheckList, ReportCheck } from '../../../../tracker/reports/checks/schemas.ts';
import { api } from '../../data/client.ts';
import { type Load, useLoad } from '../../data/load.ts';
import { useCanEdit } from '../../data/session.ts';
import { Button } from '../../ui/button.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { formatCount, plural } from '../../ui/format.ts';
import { Card } from '../../ui/layout.tsx';
import { Badge } from '../../ui/status.tsx';
import { CheckRow, WaiveButton } from './check.tsx';
import './report.css';

const PAGE_SIZE = 500;
const SHOWN_AT_FIRST = 5;

const HEADINGS: Record<ReportCheck['kind'], string> = {
  secret: 'Keys, tokens and passwords',
  other_engagement: 'Other clients',
  out_of_scope: 'Hosts outside the scope',
  leftover: 'Leftovers',
  broken_picture: 'Broken pictures',
  empty: 'Empty parts',
  template: 'The template',
  cut: 'Cut by a limit',
  unapproved: 'Not approved',
  waiting: 'Still waiting',
};

export function useChecks(pentest_id: number): Load<CheckList> {
  const query = { page_size: PAGE_SIZE };
  return useLoad(
    () => api.call('GET /pentests/{pentest_id}/report/checks', { pentest_id, query }),
    [pentest_id],
  );
}

function Group({ title, checks }: { title: string; checks: ReportCheck[] }): JSX.Element | null {
  const [isWhole, setWhole] = useState(false);
  const canEdit = useCanEdit();
  if (checks.length === 0) return null;
  const shown = isWhole ? checks : checks.slice(0, SHOWN_AT_FIRST);
  // Nobody should waive what they have not been shown.
  const offersAll = canEdit && checks.length > 1 && shown.length === checks.length && !checks[0]?.waiver;
  return (
    <section class="stack report-group">
      <div class="row">
        <h3 class="grow">{title}</h3>
        {offersAll && (
          <WaiveButton checks={checks} label={`Waive all ${formatCount(checks.length)}: ${title}`}>
            Waive all {formatCount(checks.length)}
          </WaiveButton>
        )}
      </div>
      <ul class="report-list" aria-label={title}>
        {shown.map((check) => (
          <CheckRow key={check.digest} check={check} />
        ))}
      </ul>
      {shown.length < checks.length && (
        <div>
          <Button onClick={() => setWhole(true)}>
            Show {formatCount(checks.length - shown.length)} more
          </Button>
        </div>
      )}
    </section>
  );
}

function Groups({ items, total, standing }: CheckList): JSX.Element {
  return (
    <>
      <p class="muted">
        {standing > 0
          ? 'Mend these, or waive them with a reason, before the report is issued.'
          : 'Nothing stands in the way of issuing. The checks cannot read pictures, so look at those yourself.'}
      </p>
      {Object.entries(HEADINGS).map(([kind, title]) => (
        <Group
          key={kind}
          title={title}
          checks={items.filter((check) => check.kind === kind && !check.waiver)}
        />
      ))}
      <Group title="Waived" checks={items.filter(({ waiver }) => waiver)} />
      {total > items.length && (
        <p class="muted">
          There are {formatCount(total - items.length)} more. Those that stand appear as you deal with these.
        </p>
      )}
    </>
  );
}

export function Checks({ load }: { load: Load<CheckList> }): JSX.Element {
  const standing = load.data?.standing;
  const waived = (load.data?.total ?? 0) - (standing ?? 0);
  const passed = waived > 0 ? `Passed, with ${formatCount(waived)} waived` : 'Passed';
  const verdict = standing !== undefined && (
    <Badge tone={standing > 0 ? 'warn' : 'good'}>
      {standing > 0 ? plural(standing, 'stands', 'stand') : passed}
    </Badge>
  );
  return (
    <Card title="Checks" actions={verdict}>
      <Loaded load={load}>{(list) => <Groups {...list} />}</Loaded>
    </Card>
  );
}
