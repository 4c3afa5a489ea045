import { Download, Pencil, Upload } from 'lucide-preact';
import type { JSX } from 'preact';
import { fileForm } from '../../../../client/form.ts';
import type { WordTemplate } from '../../../../tracker/reports/templates/schemas.ts';
import { useAction } from '../../data/action.ts';
import { api } from '../../data/client.ts';
import { saveDownload } from '../../data/transfer.ts';
import { ActionButton } from '../../ui/button.tsx';
import { DeleteButton, Dialog, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { DropZone } from '../../ui/drop-zone.tsx';
import { Failure, Notice } from '../../ui/feedback.tsx';
import { TextField } from '../../ui/fields.tsx';
import { formatBytes, formatCount, formatDate } from '../../ui/format.ts';
import { Card, Facts } from '../../ui/layout.tsx';
import { Badge } from '../../ui/status.tsx';

export function TemplateDrop({
  label,
  send,
}: {
  label: string;
  send(upload: FormData): unknown;
}): JSX.Element {
  const { run, busy, error } = useAction('Uploading the report template');
  const upload = ([file, ...more]: File[]): unknown =>
    run(() => {
      if (!file || more.length > 0) throw new Error('Choose one file.');
      return send(fileForm(file));
    });
  return (
    <>
      <DropZone
        label={label}
        hint={busy ? 'Checking…' : 'A .docx or .dotx file of up to 10 MiB'}
        onFiles={upload}
      />
      <Failure error={error} />
    </>
  );
}

function usersOf({ used_by: { total, codes } }: WordTemplate): string {
  return codes.join(', ') + (total > codes.length ? ` and ${formatCount(total - codes.length)} more` : '');
}

function Actions({ template }: { template: WordTemplate }): JSX.Element {
  const { id: template_id, name, is_default } = template;
  const users = usersOf(template);
  const change = (body: { name?: string; is_default?: boolean }): Promise<unknown> =>
    api.call('PATCH /org/report-templates/{template_id}', { template_id, body });
  return (
    <>
      <DialogButton
        pinned
        dialog={(close) => (
          <FormDialog
            title={is_default ? 'Make the standard template the default?' : `Make ${name} the default?`}
            submit="Change the default"
            onClose={close}
            onSubmit={() => change({ is_default: !is_default })}
          >
            <p>This changes the report of every engagement that has not picked a template.</p>
          </FormDialog>
        )}
      >
        {is_default ? 'Unset default' : 'Make default'}
      </DialogButton>
      <ActionButton
        kind="quiet"
        icon={Download}
        label={`Download ${name}`}
        action={() =>
          saveDownload(api.send('GET /org/report-templates/{template_id}/download', { template_id }))
        }
      />
      <DialogButton
        kind="quiet"
        icon={Upload}
        label={`Replace ${name}`}
        dialog={(close) => (
          <Dialog title={`Replace ${name}`} onClose={close}>
            <div class="stack">
              <p>The present file is not kept.{users && ` This changes the reports of ${users}.`}</p>
              <TemplateDrop
                label="Upload the new file"
                send={(upload) =>
                  api.call('PUT /org/report-templates/{template_id}', { template_id, upload }).then(close)
                }
              />
            </div>
          </Dialog>
        )}
      />
      <DialogButton
        kind="quiet"
        icon={Pencil}
        label={`Rename ${name}`}
        dialog={(close) => (
          <FormDialog
            title={`Rename ${name}`}
            submit="Rename"
            onClose={close}
            onSubmit={(entries) => change({ name: entries.text('name') })}
          >
            <TextField label="Name" name="name" defaultValue={name} required />
          </FormDialog>
        )}
      />
      <DeleteButton
        what={`the template ${name}`}
        consequence={
          users
            ? `The reports of ${users} go back to the ${is_default ? 'standard' : 'default'} template.`
            : undefined
        }
        action={() =>
          api.call('DELETE /org/report-templates/{template_id}', {
            template_id,
            query: { force: users !== '' },
          })
        }
      />
    </>
  );
}

export function TemplateCard({ template }: { template: WordTemplate }): JSX.Element {
  return (
    <Card
      title={template.name}
      actions={
        <>
          {template.is_default && <Badge tone="good">Default</Badge>}
          <Actions template={template} />
        </>
      }
    >
      <Facts
        facts={[
          ['Used by', usersOf(template) || 'No engagement'],
          ['Size', formatBytes(template.size)],
          ['Uploaded', formatDate(template.uploaded_at)],
        ]}
      />
      {template.warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
    </Card>
  );
}
