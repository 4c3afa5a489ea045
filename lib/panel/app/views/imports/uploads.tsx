import { X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { fileForm } from '../../../../client/form.ts';
import { ApiError } from '../../../../client/http.ts';
import type { ImportResult } from '../../../../tracker/imports/schemas.ts';
import { usePentest } from '../../data/session.ts';
import { uploader } from '../../data/transfer.ts';
import { engagementHref } from '../../navigation/links.ts';
import { Button } from '../../ui/button.tsx';
import { DropZone } from '../../ui/drop-zone.tsx';
import { Failure } from '../../ui/feedback.tsx';
import { formatBytes } from '../../ui/format.ts';
import { Badge, Meter } from '../../ui/status.tsx';
import { ResultSummary } from './result.tsx';

interface Upload {
  key: number;
  file: File;
  /** The share sent so far, once its turn has come. */
  share?: number;
  result?: ImportResult;
  error?: unknown;
}

interface RowProps {
  upload: Upload;
  onRetry(format?: string): void;
  onDismiss(): void;
}

function UploadRow({ upload: { file, share, result, error }, onRetry, onDismiss }: RowProps): JSX.Element {
  const pentest = usePentest();
  const isOver = Boolean(result || error);
  const isRefused = error instanceof ApiError && [400, 413].includes(error.status);
  return (
    <li class="card stack">
      <div class="row">
        <span class="grow prewrap">
          <strong>{file.name}</strong> <span class="muted nowrap">{formatBytes(file.size)}</span>
        </span>
        {result && <Badge tone="good">Imported as {result.format}</Badge>}
        {Boolean(error) && <Badge tone="bad">Not imported</Badge>}
        {isOver ? (
          <Button kind="quiet" icon={X} label={`Dismiss ${file.name}`} onClick={onDismiss} />
        ) : (
          <Badge>{share === undefined ? 'Waiting' : share < 1 ? 'Uploading' : 'Importing'}</Badge>
        )}
      </div>
      {!isOver && <Meter share={share ?? 0} label={`Upload of ${file.name}`} />}
      {result && <ResultSummary result={result} />}
      {Boolean(result?.created.findings) && (
        <a href={engagementHref(pentest.id, 'findings/triage')}>Triage the new drafts</a>
      )}
      <Failure error={error} retry={isRefused ? undefined : () => onRetry()} />
      {isRefused && /bare list|read as (subfinder|naabu)/.test(error.message) && (
        <div class="row">
          <Button onClick={() => onRetry('subfinder')}>Read as a list of names</Button>
          <Button onClick={() => onRetry('naabu')}>Read as host:port lines</Button>
        </div>
      )}
    </li>
  );
}

export function Uploads(): JSX.Element {
  const pentest_id = usePentest().id;
  const [uploads, setUploads] = useState<Upload[]>([]);
  // One at a time, so that a later report has the last word.
  const queue = useRef(Promise.resolve());
  const nextKey = useRef(0);

  function send({ key, file }: Upload, format?: string): void {
    const show = (state: Partial<Upload>): void =>
      setUploads((all) => all.map((each) => (each.key === key ? { key, file, ...state } : each)));
    show({});
    queue.current = queue.current.then(() =>
      uploader((share) => show({ share }))
        .call('POST /pentests/{pentest_id}/ingest', {
          pentest_id,
          upload: fileForm(file, format ? { format } : {}),
        })
        .then(
          (result) => show({ result }),
          (error) => show({ error }),
        ),
    );
  }

  function add(files: File[]): void {
    const added = files.map((file) => ({ key: nextKey.current++, file }));
    setUploads((all) => [...added, ...all]);
    for (const upload of added) send(upload);
  }

  return (
    <>
      <DropZone
        label="Drop reports here, or choose files"
        hint="nmap XML, masscan, naabu, subfinder, httpx, nuclei, Nessus, Burp, ZAP or OpenVAS, plain or gzipped"
        onFiles={add}
      />
      {uploads.length > 0 && (
        <ul class="stack import-uploads" aria-label="Uploads" aria-live="polite">
          {uploads.map((upload) => (
            <UploadRow
              key={upload.key}
              upload={upload}
              onRetry={(format) => send(upload, format)}
              onDismiss={() => setUploads((all) => all.filter(({ key }) => key !== upload.key))}
            />
          ))}
        </ul>
      )}
    </>
  );
}
