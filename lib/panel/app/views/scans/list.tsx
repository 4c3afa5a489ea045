import { Radar } from 'lucide-preact';
import type { JSX } from 'preact';
import type { ScanSummary } from '../../../../tracker/scans/schemas.ts';
import { scanStatuses } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/client.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { DeleteButton } from '../../ui/dialog.tsx';
import { Empty, Notice } from '../../ui/feedback.tsx';
import { formatCount } from '../../ui/format.ts';
import { Page, Tabs } from '../../ui/layout.tsx';
import { List } from '../../ui/list.tsx';
import { Time, Word } from '../../ui/status.tsx';
import { Coverage } from './coverage.tsx';
import { LaunchButton } from './launch-dialog.tsx';
import { isUnfinished, POLL_MS, Progress } from './progress.tsx';

function ScanList(): JSX.Element {
  const pentest_id = usePentest().id;
  return (
    <List<ScanSummary>
      label="Scans"
      load={(query) => api.call('GET /pentests/{pentest_id}/scans', { pentest_id, query })}
      pollMs={({ items }) => items.some(isUnfinished) && 2 * POLL_MS}
      filters={[
        { name: 'q', label: 'Search by tool, profile or target' },
        { name: 'status', label: 'Status', choices: scanStatuses },
      ]}
      actions={
        useCanEdit() && (
          <DeleteButton
            what="all finished scans"
            consequence="Their raw output goes too. What they found stays."
            action={() => api.call('DELETE /pentests/{pentest_id}/scans', { pentest_id })}
          >
            Delete finished
          </DeleteButton>
        )
      }
      empty={
        <Empty icon={Radar} title="No scans yet">
          The server runs nmap, masscan, naabu or subfinder against what is in scope, and imports what they
          find.
        </Empty>
      }
      columns={[
        {
          title: 'Scan',
          kind: 'main',
          sort: 'tool',
          cell: ({ id, tool, profile, waiting }) => (
            <>
              <a class="row-link" href={engagementHref(pentest_id, `scans/${id}`)}>
                {tool} {profile}
              </a>{' '}
              <span class="muted">
                #{id}
                {waiting && ` · ${waiting}`}
              </span>
            </>
          ),
        },
        { title: 'Status', cell: ({ status }) => <Word value={status} /> },
        {
          title: 'Targets',
          cell: ({ id, progress: { percent, done, total } }) => (
            <Progress
              share={percent / 100}
              label={`Progress of scan ${id}`}
            >{`${formatCount(done)} of ${formatCount(total)}`}</Progress>
          ),
        },
        { title: 'By', kind: 'minor', cell: ({ created_by }) => created_by },
        {
          title: 'Launched',
          kind: 'minor',
          sort: 'created_at',
          cell: ({ created_at }) => <Time at={created_at} />,
        },
      ]}
    />
  );
}

export default function Scans(): JSX.Element {
  const { id, scans_paused, status } = usePentest();
  return (
    <Page title="Scans" actions={<LaunchButton />}>
      {status === 'completed' && <Notice>This engagement is completed, so no scan can be launched.</Notice>}
      {scans_paused && (
        <Notice tone="warn">
          <p>
            Scanning is paused. The switch is on the <a href={engagementHref(id, 'scope')}>scope page</a>.
          </p>
        </Notice>
      )}
      <Tabs
        tabs={[
          { name: 'scans', label: 'Scans', render: () => <ScanList /> },
          { name: 'coverage', label: 'Coverage', render: () => <Coverage /> },
        ]}
      />
    </Page>
  );
}
