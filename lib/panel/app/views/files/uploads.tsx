import { X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { fileForm } from '../../../../client/form.ts';
import { ApiError } from '../../../../client/http.ts';
import { randomSecret } from '../../../../core/secrets.ts';
import { uploader } from '../../data/transfer.ts';
import { useUploadFailures } from '../../data/upload-failures.ts';
import { Button } from '../../ui/button.tsx';
import { DropZone } from '../../ui/drop-zone.tsx';
import { describeFailure } from '../../ui/failure-text.ts';
import { Notice } from '../../ui/feedback.tsx';
import { Meter } from '../../ui/status.tsx';
import { fileCall, isTakenByFile, type Owner, pathIn } from './tree.ts';

interface Upload {
  file: File;
  dir: string;
  /** The same for each attempt, so that trying again after a lost reply does not find the name taken. */
  idempotencyKey: string;
  overwrite?: boolean;
  share?: number;
  error?: unknown;
}

/** Sends files one after another. A taken name is replaced only when asked. Without a `folder` it takes no more. */
export function FileUploads({ owner, folder }: { owner: Owner; folder?: string }): JSX.Element {
  const [uploads, setUploads] = useState<Upload[]>([]);
  const queue = useRef<Promise<unknown>>(Promise.resolve());
  const failures = useUploadFailures('Uploading');
  const update = (file: File, changes: Partial<Upload>): void =>
    setUploads((all) => all.map((each) => (each.file === file ? { ...each, ...changes } : each)));
  function forget(file: File): void {
    failures.forget(file);
    setUploads((all) => all.filter((each) => each.file !== file));
  }
  function fail(file: File, error: unknown): void {
    failures.note(file, isTakenByFile(error) ? new Error('A file of that name is already there.') : error);
    update(file, { error });
  }

  function send({ file, dir, idempotencyKey, overwrite = false }: Upload): void {
    forget(file);
    setUploads((all) => [...all, { file, dir, idempotencyKey, overwrite }]);
    const input = {
      upload: fileForm(file, { dir, overwrite: String(overwrite) }),
      headers: { 'Idempotency-Key': idempotencyKey },
    };
    queue.current = queue.current.then(() =>
      uploader((share) => update(file, { share }))
        .call(...fileCall(owner, 'POST /pentests/{pentest_id}/files/upload', input))
        .then(
          () => forget(file),
          (error) => fail(file, error),
        ),
    );
  }

  function row(upload: Upload): JSX.Element {
    const { file, dir, share = 0, error, overwrite } = upload;
    const path = pathIn(dir, file.name);
    if (!error)
      return (
        <div>
          <div class="clipped">{path}</div>
          <Meter share={share} label={`Uploading ${path}`} />
        </div>
      );
    const isTaken = isTakenByFile(error);
    const isRefused = error instanceof ApiError && [400, 413].includes(error.status);
    return (
      <Notice tone={isTaken ? 'warn' : 'bad'}>
        <span class="grow">
          {isTaken ? `${path} is already there.` : `${path} was not uploaded. ${describeFailure(error)}`}
        </span>
        {!isRefused && (
          <Button onClick={() => send({ ...upload, overwrite: isTaken || overwrite })}>
            {isTaken ? 'Replace' : 'Try again'}
          </Button>
        )}
        <Button kind="quiet" icon={X} label={`Skip ${path}`} onClick={() => forget(file)} />
      </Notice>
    );
  }

  return (
    <>
      {folder !== undefined && (
        <DropZone
          label="Drop files here, or choose some"
          onFiles={(files) => {
            for (const file of files) send({ file, dir: folder, idempotencyKey: randomSecret(32) });
          }}
        />
      )}
      {uploads.map(row)}
    </>
  );
}
