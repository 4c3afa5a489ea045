import { Download } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ReplyOf } from '../../../../client/tracker.ts';
import { randomSecret } from '../../../../core/secrets.ts';
import { serverUrl } from '../../data/client.ts';
import { useHasRole, usePentest } from '../../data/session.ts';
import { uploader } from '../../data/transfer.ts';
import { engagementHref } from '../../navigation/links.ts';
import { CancelButton, Dialog } from '../../ui/dialog.tsx';
import { TextField } from '../../ui/fields.tsx';
import { type Entries, Form } from '../../ui/form.tsx';
import { Card } from '../../ui/layout.tsx';

export function ExportCard(): JSX.Element | null {
  const { id } = usePentest();
  if (!useHasRole('admin')) return null;
  // A link, so that the browser writes it to disk as it arrives and shows its progress.
  const link = (
    <a class="button" href={`${serverUrl}/api/v1/pentests/${id}/export`} download>
      <Download size={16} />
      Export engagement
    </a>
  );
  return (
    <Card title="Export" actions={link}>
      <p>
        One archive of everything in this engagement, to keep or to import on another server. Nothing in it is
        encrypted or masked. The audit log records each export.
      </p>
    </Card>
  );
}

export function ImportDialog({ onClose }: { onClose(): void }): JSX.Element {
  // The key belongs to the file, so that a repeat after a lost reply imports nothing twice.
  const [chosen, choose] = useState<{ file: File; key: string }>();
  const [share, setShare] = useState<number>();
  const [imported, setImported] = useState<ReplyOf<'POST /pentests/import'>>();

  async function send(entries: Entries): Promise<void> {
    if (!chosen) return;
    setShare(0);
    const sending = uploader(setShare, chosen.file).call('POST /pentests/import', {
      query: { code: entries.optional('code') ?? undefined },
      headers: { 'Content-Type': 'application/gzip', 'Idempotency-Key': chosen.key },
    });
    setImported(await sending.finally(() => setShare(undefined)));
  }

  if (imported) {
    return (
      <Dialog title={`Imported ${imported.code}`} onClose={onClose}>
        <ul>
          {imported.notes.map((note) => (
            <li key={note}>{note}.</li>
          ))}
        </ul>
        <div class="row form-actions">
          <a class="button primary" href={engagementHref(imported.id)}>
            Open the engagement
          </a>
        </div>
      </Dialog>
    );
  }
  return (
    <Dialog title="Import an engagement" onClose={onClose}>
      <Form submit="Import" extra={<CancelButton />} onSubmit={send}>
        <TextField
          label="Archive"
          type="file"
          required
          onChange={({ currentTarget: { files } }) =>
            choose(files?.[0] && { file: files[0], key: randomSecret(32) })
          }
        />
        <TextField label="Code" name="code" hint="Leave it empty to keep the archive's." />
        {share !== undefined && (
          <div class="row" role="status">
            <progress class="grow" aria-label="Upload" {...(share < 1 && { value: share })} />
            {share < 1 ? `${Math.floor(share * 100)}% sent` : 'Checking and storing'}
          </div>
        )}
      </Form>
    </Dialog>
  );
}
