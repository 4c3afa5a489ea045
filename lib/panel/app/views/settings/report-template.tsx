import { Download } from 'lucide-preact';
import type { JSX } from 'preact';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useHasRole } from '../../data/session.ts';
import { saveDownload } from '../../data/transfer.ts';
import { ActionButton } from '../../ui/button.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Card, Page } from '../../ui/layout.tsx';
import { NeedsRole } from './needs-role.tsx';
import { TemplateCard, TemplateDrop } from './template-card.tsx';

function Names({ names }: { names: string[] }): JSX.Element {
  return (
    <div class="row">
      {names.map((name) => (
        <code key={name}>{`{{${name}}}`}</code>
      ))}
    </div>
  );
}

function Kept(): JSX.Element {
  return (
    <Loaded load={useLoad(() => api.call('GET /org/report-templates'), [])}>
      {({ items }) => (
        <>
          {items.map((template) => (
            <TemplateCard key={template.id} template={template} />
          ))}
          <Card title="Add a template">
            <p class="muted">
              {items.some(({ is_default }) => is_default) ||
                'Word reports use the standard template by default. '}
              {items.length === 0
                ? 'The first one that you add becomes the default.'
                : 'An engagement picks one on its Report screen.'}
            </p>
            <TemplateDrop
              label="Upload a template"
              send={(upload) => {
                upload.set('is_default', String(items.length === 0));
                return api.call('POST /org/report-templates', { upload });
              }}
            />
          </Card>
        </>
      )}
    </Loaded>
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
    <Page title="Report templates" narrow actions={starter}>
      <Kept />
      <Loaded load={load}>
        {(state) => (
          <>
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
            <Card title="Your own layout and language">
              <p class="muted">
                What stands between <code>{'{{#findings}}'}</code> and <code>{'{{/findings}}'}</code> is
                printed for each finding. The starter template lays its findings out that way, and ends with
                every word that you can replace. The manual's page on Word templates lists all loops and
                conditions.
              </p>
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}

export default function ReportTemplate(): JSX.Element {
  return useHasRole('admin') ? <Templates /> : <NeedsRole title="Report templates" least="admin" />;
}
