import { Send } from 'lucide-preact';
import type { JSX } from 'preact';
import { labelOf } from '../../../../formats/text/words.ts';
import type { IssuedFile, IssuedReport } from '../../../../tracker/reports/issuing/schemas.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useCanEdit, useHasFullAccess, usePentest } from '../../data/session.ts';
import { saveDownload } from '../../data/transfer.ts';
import { ActionButton } from '../../ui/button.tsx';
import { DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Checkbox, TextField } from '../../ui/fields.tsx';
import { formatBytes, plural } from '../../ui/format.ts';
import { Card } from '../../ui/layout.tsx';
import { Time } from '../../ui/status.tsx';
import './report.css';

const FORMATS: Record<IssuedFile['format'], string> = {
  docx: 'Word',
  pdf: 'PDF',
  html: 'HTML',
  xlsx: 'Remediation list, Excel',
  csv: 'Remediation list, CSV',
};

async function listVersions(pentest_id: number): Promise<IssuedReport[]> {
  const reports: IssuedReport[] = [];
  for await (const report of api.items('GET /pentests/{pentest_id}/reports', { pentest_id }))
    reports.push(report);
  return reports;
}

function IssueDialog({ onClose }: { onClose(): void }): JSX.Element {
  const pentest_id = usePentest().id;
  return (
    <FormDialog
      title="Issue the report"
      submit="Issue"
      onClose={onClose}
      onSubmit={(entries) =>
        api.call('POST /pentests/{pentest_id}/reports', {
          pentest_id,
          body: { version: entries.text('version'), pdf: entries.checked('pdf') },
        })
      }
    >
      <p>The files are kept as they are now, for as long as the engagement. Nothing is sent to the client.</p>
      <TextField label="Version" name="version" required hint="Such as 1.0. The client will read it." />
      <Checkbox label="Keep a PDF too, if the server has LibreOffice" name="pdf" defaultChecked />
    </FormDialog>
  );
}

function Version({
  id,
  pentest_id,
  version,
  issued_by,
  issued_at,
  files,
  waivers,
}: IssuedReport): JSX.Element {
  const download = (format: IssuedFile['format']): Promise<void> =>
    saveDownload(
      api.send('GET /pentests/{pentest_id}/reports/{report_id}/download', {
        pentest_id,
        report_id: id,
        query: { format },
      }),
    );
  return (
    <li>
      <div class="report-text">
        <span>
          <strong>Version {version}</strong>{' '}
          <span class="muted">
            by {issued_by}, <Time at={issued_at} />
          </span>
        </span>
        <div class="row">
          {files.map(({ format }) => (
            <ActionButton
              key={format}
              label={`${FORMATS[format]} of version ${version}`}
              action={() => download(format)}
            >
              {FORMATS[format]}
            </ActionButton>
          ))}
        </div>
        <details>
          <summary>SHA-256{waivers.length > 0 && ` and ${plural(waivers.length, 'waiver')}`}</summary>
          {files.map(({ name, size, sha256 }) => (
            <p key={name}>
              {name}, {formatBytes(size)}
              <br />
              <code>{sha256}</code>
            </p>
          ))}
          {waivers.map(({ kind, place, waived_by, reason }, at) => (
            <p key={at}>
              {labelOf(kind)} in {place}, waived by {waived_by}: {reason}
            </p>
          ))}
        </details>
      </div>
    </li>
  );
}

/** `standing` is undefined until the checks have loaded. The server refuses in any case. */
export function Versions({ standing }: { standing: number | undefined }): JSX.Element {
  const pentest_id = usePentest().id;
  const load = useLoad(() => listVersions(pentest_id), [pentest_id]);
  const canEdit = useCanEdit();
  const hasFullAccess = useHasFullAccess();
  const issue = canEdit && hasFullAccess && (
    <DialogButton
      icon={Send}
      disabled={Boolean(standing)}
      dialog={(close) => <IssueDialog onClose={close} />}
    >
      Issue a version
    </DialogButton>
  );
  return (
    <Card title="Issued versions" actions={issue}>
      {canEdit && !hasFullAccess && (
        <p class="muted">A colleague with access to all engagements issues the report.</p>
      )}
      {canEdit && hasFullAccess && Boolean(standing) && (
        <p class="muted">A version can be issued once no check stands.</p>
      )}
      <Loaded load={load}>
        {(reports) =>
          reports.length === 0 ? (
            <p class="muted">There is none yet. Issuing keeps the files exactly as the client gets them.</p>
          ) : (
            <ul class="report-list" aria-label="Issued versions">
              {reports.map((report) => (
                <Version key={report.id} {...report} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}
