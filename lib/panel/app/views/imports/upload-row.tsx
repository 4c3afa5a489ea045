import { Undo2, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { ApiError } from '../../../../client/http.ts';
import type { ImportResult } from '../../../../tracker/imports/schemas.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { usePentest } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { Button } from '../../ui/button.tsx';
import { Failure } from '../../ui/feedback.tsx';
import { formatBytes, plural } from '../../ui/format.ts';
import { Badge, Meter } from '../../ui/status.tsx';
import { ResultSummary } from './result.tsx';
import type { Undoable } from './undo-dialog.tsx';

interface Sending {
  /** Absent while the server is to detect it. */
  format?: string;
  isPreview: boolean;
}

export interface Upload extends Sending {
  key: number;
  file: File;
  /** The share sent so far. Absent while the upload is queued. */
  share?: number;
  result?: ImportResult;
  error?: unknown;
}

interface Props {
  upload: Upload;
  isUndone: boolean;
  onSend(changes: Partial<Sending>): void;
  onUndo(undoable: Undoable): void;
  onDismiss(): void;
}

/** Asks the server, because the import's counts do not say which of the known places wait again. */
function WaitingPlaces({ import_id }: { import_id: number }): JSX.Element {
  const pentest_id = usePentest().id;
  const query = { import_id, state: 'proposed', page_size: 1, evidence_length: 0 };
  const { data, error, reload } = useLoad(
    () => api.call('GET /pentests/{pentest_id}/occurrences', { pentest_id, query }),
    [import_id],
  );
  if (!data) return <Failure error={error} retry={reload} />;
  if (data.total === 0) return <p class="muted">No place waits for triage.</p>;
  return (
    <p>
      <a href={engagementHref(pentest_id, 'triage')}>
        {plural(data.total, 'place waits', 'places wait')} for triage
      </a>
    </p>
  );
}

function State({ share, result, error, isPreview }: Upload): JSX.Element {
  if (error) return <Badge tone="bad">Not imported</Badge>;
  if (result && isPreview) return <Badge tone="accent">Preview as {result.format}</Badge>;
  if (result) return <Badge tone="good">Imported as {result.format}</Badge>;
  if (share === undefined) return <Badge>Waiting</Badge>;
  return <Badge>{share < 1 ? 'Uploading' : isPreview ? 'Reading' : 'Importing'}</Badge>;
}

export function UploadRow({ upload, isUndone, onSend, onUndo, onDismiss }: Props): JSX.Element {
  const { file, share, result, error, isPreview } = upload;
  const element = useRef<HTMLLIElement>(null);
  const isOver = Boolean(result || error);
  const isRefused = error instanceof ApiError && [400, 413].includes(error.status);
  const import_id = isUndone ? undefined : result?.import_id;
  const hasPlaces = Boolean(result?.occurrences?.created || result?.occurrences?.seen_again);
  function send(changes: Partial<Sending>): void {
    // The pressed button is about to be removed, which would lose the keyboard's focus.
    element.current?.focus();
    onSend(changes);
  }
  return (
    <li ref={element} class="card stack" tabIndex={-1}>
      <div class="row">
        <span class="grow prewrap">
          <strong>{file.name}</strong> <span class="muted nowrap">{formatBytes(file.size)}</span>
        </span>
        {isUndone ? <Badge>Undone</Badge> : <State {...upload} />}
        {result && isPreview && (
          <Button kind="primary" label={`Import ${file.name}`} onClick={() => send({ isPreview: false })}>
            Import
          </Button>
        )}
        {import_id && (
          <Button
            icon={Undo2}
            label={`Undo the upload of ${file.name}`}
            onClick={() => onUndo({ import_id, name: file.name })}
          >
            Undo
          </Button>
        )}
        {isOver && <Button kind="quiet" icon={X} label={`Dismiss ${file.name}`} onClick={onDismiss} />}
      </div>
      {!isOver && <Meter share={share ?? 0} label={`Upload of ${file.name}`} />}
      {result && !isUndone && <ResultSummary result={result} isPreview={isPreview} />}
      {import_id && hasPlaces && <WaitingPlaces import_id={import_id} />}
      <Failure error={error} retry={isRefused ? undefined : () => send({})} />
      {isRefused && /bare list|read as (subfinder|naabu)/.test(error.message) && (
        <div class="row">
          <Button onClick={() => send({ format: 'subfinder' })}>Read as a list of names</Button>
          <Button onClick={() => send({ format: 'naabu' })}>Read as host:port lines</Button>
        </div>
      )}
      {isRefused && error.message.includes('found nothing') && (
        <div class="row">
          {['nuclei', 'naabu', 'httpx', 'subfinder', 'masscan'].map((format) => (
            <Button key={format} onClick={() => send({ format })}>
              Clean {format} run
            </Button>
          ))}
        </div>
      )}
    </li>
  );
}
