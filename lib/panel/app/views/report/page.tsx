import { Download } from 'lucide-preact';
import type { JSX } from 'preact';
import { api } from '../../data/api.ts';
import { useLoad } from '../../data/load.ts';
import { usePentest } from '../../data/session.ts';
import { saveDownload } from '../../data/transfer.ts';
import { hrefOf } from '../../navigation/location.ts';
import { ActionButton } from '../../ui/button.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { formatCount } from '../../ui/format.ts';
import { Card, Facts, Page } from '../../ui/layout.tsx';
import { ExecutiveSummary } from './summary.tsx';

const GROUPS = [
  { label: 'In the report', status: 'open,fixed,accepted_risk' },
  { label: 'Drafts, left out', status: 'draft' },
  { label: 'False positives, left out', status: 'false_positive' },
];

function Contents({ pentest_id }: { pentest_id: number }): JSX.Element {
  async function count(status: string): Promise<number> {
    const query = { status, page_size: 1 };
    return (await api.call('GET /pentests/{pentest_id}/findings', { pentest_id, query })).total;
  }
  const load = useLoad(() => Promise.all(GROUPS.map(({ status }) => count(status))), [pentest_id]);
  const link = (status: string, total = 0): JSX.Element | string =>
    total === 0 ? (
      'None'
    ) : (
      <a href={hrefOf(`/engagements/${pentest_id}/findings`, { status })}>
        {formatCount(total)} {total === 1 ? 'finding' : 'findings'}
      </a>
    );
  return (
    <Card title="Contents">
      <Loaded load={load}>
        {(totals) => (
          <Facts facts={GROUPS.map(({ label, status }, at) => [label, link(status, totals[at])])} />
        )}
      </Loaded>
      <p class="muted">
        The report also has the engagement's description, scope, phases and coverage, and its hosts and open
        ports. Notes, tags, assignees and the team's files stay out. For a PDF, print the HTML file.
      </p>
    </Card>
  );
}

export default function ReportPage(): JSX.Element {
  const pentest_id = usePentest().id;
  const downloads = (
    <>
      <ActionButton
        icon={Download}
        action={() => saveDownload(api.send('GET /pentests/{pentest_id}/report.html', { pentest_id }))}
      >
        Download HTML
      </ActionButton>
      <ActionButton
        kind="primary"
        icon={Download}
        action={() => saveDownload(api.send('GET /pentests/{pentest_id}/report.docx', { pentest_id }))}
      >
        Download Word
      </ActionButton>
    </>
  );
  return (
    <Page title="Report" narrow actions={downloads}>
      <Contents pentest_id={pentest_id} />
      <ExecutiveSummary key={pentest_id} pentest_id={pentest_id} />
    </Page>
  );
}
