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
import { TemplateHelp } from './template-help.tsx';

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
                : 'An engagement picks one on its Report screen. For a new version of a template, use its Replace button.'}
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
  const starter = (
    <ActionButton icon={Download} action={() => saveDownload(api.send('GET /org/report-template/starter'))}>
      Starter template
    </ActionButton>
  );
  return (
    <Page title="Report templates" narrow actions={starter}>
      <Kept />
      <TemplateHelp />
    </Page>
  );
}

export default function ReportTemplate(): JSX.Element {
  return useHasRole('admin') ? <Templates /> : <NeedsRole title="Report templates" least="admin" />;
}
