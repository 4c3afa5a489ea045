import { Download } from 'lucide-preact';
import type { JSX } from 'preact';
import { fileForm } from '../../../../client/form.ts';
import type { TemplateState } from '../../../../tracker/reports/word/service.ts';
import { useAction } from '../../data/action.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useHasRole } from '../../data/session.ts';
import { saveDownload } from '../../data/transfer.ts';
import { ActionButton } from '../../ui/button.tsx';
import { DeleteButton } from '../../ui/dialog.tsx';
import { DropZone } from '../../ui/drop-zone.tsx';
import { Failure, Loaded } from '../../ui/feedback.tsx';
import { formatBytes, formatDate } from '../../ui/format.ts';
import { Card, Facts, Page } from '../../ui/layout.tsx';
import { NeedsRole } from './needs-role.tsx';

function Names({ names }: { names: string[] }): JSX.Element {
  return (
    <div class="row">
      {names.map((name) => (
        <code key={name}>{`{{${name}}}`}</code>
      ))}
    </div>
  );
}

function InUse({ template }: Pick<TemplateState, 'template'>): JSX.Element {
  const { run, busy, error } = useAction('Uploading the report template');
  const upload = ([file, ...more]: File[]): unknown =>
    run(() => {
      if (!file || more.length > 0) throw new Error('Choose one file.');
      return api.call('PUT /org/report-template', { upload: fileForm(file) });
    });
  const actions = template && (
    <>
      <ActionButton
        icon={Download}
        action={() => saveDownload(api.send('GET /org/report-template/download'))}
      >
        Download
      </ActionButton>
      <DeleteButton
        what={`the template ${template.name}`}
        consequence="Reports go back to the standard template."
        action={() => api.call('DELETE /org/report-template')}
      >
        Delete
      </DeleteButton>
    </>
  );
  return (
    <Card title="In use" actions={actions}>
      {template ? (
        <Facts
          facts={[
            ['File', template.name],
            ['Size', formatBytes(template.size)],
            ['Uploaded', formatDate(template.uploaded_at)],
          ]}
        />
      ) : (
        <p class="muted">Word reports use the standard template.</p>
      )}
      <DropZone
        label="Upload a template"
        hint={busy ? 'Checking…' : 'A .docx file of up to 10 MiB'}
        onFiles={upload}
      />
      <Failure error={error} />
    </Card>
  );
}

function Templates(): JSX.Element {
  const load = useLoad(() => api.call('GET /org/report-template'), []);
  const starter = (
    <ActionButton icon={Download} action={() => saveDownload(api.send('GET /org/report-template/starter'))}>
      Starter template
    </ActionButton>
  );
  return (
    <Page title="Report template" narrow actions={starter}>
      <Loaded load={load}>
        {(state) => (
          <>
            <InUse template={state.template} />
            <Card title="Text placeholders">
              <p class="muted">These go anywhere, also in headers, footers, tables and text boxes.</p>
              <Names names={state.text_placeholders} />
            </Card>
            <Card title="Block placeholders">
              <p class="muted">
                Each needs a paragraph of its own. A name that ends in _section brings its heading.
              </p>
              <Names names={state.block_placeholders} />
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}

export default function ReportTemplate(): JSX.Element {
  return useHasRole('admin') ? <Templates /> : <NeedsRole title="Report template" least="admin" />;
}
