import { Download } from 'lucide-preact';
import type { JSX } from 'preact';
import { api } from '../../data/client.ts';
import { usePentest } from '../../data/session.ts';
import { saveDownload } from '../../data/transfer.ts';
import { ActionButton } from '../../ui/button.tsx';
import { Page } from '../../ui/layout.tsx';
import { SUMMARY_ID } from './check.tsx';
import { Checks, useChecks } from './checks.tsx';
import { Contents } from './contents.tsx';
import { RemediationList } from './remediation.tsx';
import { ExecutiveSummary } from './summary.tsx';
import { PdfButton, ReportTemplate } from './template.tsx';
import { Versions } from './versions.tsx';

export default function ReportPage(): JSX.Element {
  const pentest_id = usePentest().id;
  const checks = useChecks(pentest_id);
  const downloads = (
    <>
      <ActionButton
        icon={Download}
        action={() => saveDownload(api.send('GET /pentests/{pentest_id}/report.html', { pentest_id }))}
      >
        Download HTML
      </ActionButton>
      <PdfButton pentest_id={pentest_id} />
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
      <Checks load={checks} />
      <Versions standing={checks.data?.standing} />
      <div id={SUMMARY_ID}>
        <ExecutiveSummary key={pentest_id} pentest_id={pentest_id} />
      </div>
      <Contents />
      <ReportTemplate pentest_id={pentest_id} />
      <RemediationList pentest_id={pentest_id} />
    </Page>
  );
}
