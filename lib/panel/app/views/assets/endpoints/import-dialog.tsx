import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { decodeText } from '../../../../../formats/text/encoding.ts';
import type { EndpointBulkResult } from '../../../../../tracker/api-endpoints/schemas.ts';
import { api } from '../../../data/client.ts';
import { useUploadFailures } from '../../../data/upload-failures.ts';
import { Dialog } from '../../../ui/dialog.tsx';
import { DropZone } from '../../../ui/drop-zone.tsx';
import { describeFailure } from '../../../ui/failure-text.ts';
import { Notice } from '../../../ui/feedback.tsx';
import { TextField } from '../../../ui/fields.tsx';
import { plural } from '../../../ui/format.ts';

const MAX_FILE_MIB = 32;

interface Outcome {
  tone: 'good' | 'warn' | 'bad';
  text: string;
}

export function ImportDialog({ asset_id, onClose }: { asset_id: number; onClose(): void }): JSX.Element {
  const [host, setHost] = useState('');
  const [outcomes, setOutcomes] = useState<Outcome[]>([]);
  const [reading, setReading] = useState<string>();
  const failures = useUploadFailures('Importing');

  async function send(file: File): Promise<EndpointBulkResult> {
    if (file.size > MAX_FILE_MIB * 1024 ** 2) throw new Error(`The file is larger than ${MAX_FILE_MIB} MiB.`);
    const document = decodeText(new Uint8Array(await file.arrayBuffer()), 'The file');
    const body = { document, host: host.trim() || undefined };
    return api.call('POST /assets/{asset_id}/api-endpoints/bulk', { asset_id, body });
  }
  async function importFiles(files: File[]): Promise<void> {
    setOutcomes([]);
    for (const file of files) {
      setReading(file.name);
      const outcome = await send(file).then(
        ({ created, skipped, warnings }): Outcome => ({
          tone: warnings.length > 0 ? 'warn' : 'good',
          text: [
            `${file.name}: ${plural(created, 'endpoint')} added, ${skipped} already known.`,
            ...warnings.map((warning) =>
              warning.replace('set host to keep one host only', '"Only this host" leaves them out'),
            ),
          ].join('\n'),
        }),
        (error): Outcome => {
          failures.note(file, error);
          return { tone: 'bad', text: `${file.name}: ${describeFailure(error)}` };
        },
      );
      setOutcomes((earlier) => [...earlier, outcome]);
    }
    setReading(undefined);
  }

  return (
    <Dialog title="Import API endpoints" onClose={onClose}>
      <TextField
        label="Only this host"
        hint="Optional. Leaves out a recording's requests to other hosts."
        onInput={(event) => setHost(event.currentTarget.value)}
      />
      <DropZone
        label="Drop or choose files"
        hint={`OpenAPI, HAR or Postman, up to ${MAX_FILE_MIB} MiB`}
        onFiles={importFiles}
      />
      {outcomes.map(({ tone, text }) => (
        <Notice key={text} tone={tone}>
          <span class="prewrap">{text}</span>
        </Notice>
      ))}
      {reading && <Notice>Importing {reading}…</Notice>}
    </Dialog>
  );
}
