import { X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { fileForm } from '../../../../client/form.ts';
import { ApiError } from '../../../../client/http.ts';
import { uploader } from '../../data/transfer.ts';
import { Button } from '../../ui/button.tsx';
import { DropZone } from '../../ui/drop-zone.tsx';
import { describeFailure } from '../../ui/failure-text.ts';
import { Notice } from '../../ui/feedback.tsx';
import { Meter } from '../../ui/status.tsx';
import { fileCall, type Owner, pathIn } from './tree.ts';

interface Upload {
  file: File;
  dir: string;
  share: number;
  error?: unknown;
  overwrite?: boolean;
}

/** Sends files one after another. A taken name is replaced only when asked. */
export function FileUploads({ owner, folder }: { owner: Owner; folder: string }): JSX.Element {
  const [uploads, setUploads] = useState<Upload[]>([]);
  const queue = useRef<Promise<unknown>>(Promise.resolve());
  const forget = (file: File): void => setUploads((all) => all.filter((each) => each.file !== file));
  const update = (file: File, changes: Partial<Upload>): void =>
    setUploads((all) => all.map((each) => (each.file === file ? { ...each, ...changes } : each)));

  function send(file: File, dir: string, overwrite: boolean): void {
    setUploads((all) => [...all.filter((each) => each.file !== file), { file, dir, overwrite, share: 0 }]);
    const upload = fileForm(file, { dir, overwrite: String(overwrite) });
    queue.current = queue.current.then(() =>
      uploader((share) => update(file, { share }))
        .call(...fileCall(owner, 'POST /pentests/{pentest_id}/files/upload', { upload }))
        .then(
          () => forget(file),
          (error) => update(file, { error }),
        ),
    );
  }

  function row({ file, dir, share, error, overwrite }: Upload): JSX.Element {
    const path = pathIn(dir, file.name);
    if (!error)
      return (
        <div>
          <div class="clipped">{path}</div>
          <Meter share={share} label={`Uploading ${path}`} />
        </div>
      );
    const isTaken = !overwrite && error instanceof ApiError && error.status === 409;
    return (
      <Notice tone={isTaken ? 'warn' : 'bad'}>
        <span class="grow">
          {isTaken ? `${path} is already there.` : `${path} was not uploaded. ${describeFailure(error)}`}
        </span>
        <Button onClick={() => send(file, dir, isTaken || Boolean(overwrite))}>
          {isTaken ? 'Replace' : 'Try again'}
        </Button>
        <Button kind="quiet" icon={X} label={`Skip ${path}`} onClick={() => forget(file)} />
      </Notice>
    );
  }

  return (
    <>
      <DropZone
        label="Drop files here, or choose some"
        onFiles={(files) => {
          for (const file of files) send(file, folder, false);
        }}
      />
      {uploads.map(row)}
    </>
  );
}
