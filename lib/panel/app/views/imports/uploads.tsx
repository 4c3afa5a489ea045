import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { fileForm } from '../../../../client/form.ts';
import { usePentest } from '../../data/session.ts';
import { uploader } from '../../data/transfer.ts';
import { useUploadFailures } from '../../data/upload-failures.ts';
import { DropZone } from '../../ui/drop-zone.tsx';
import { Checkbox } from '../../ui/fields.tsx';
import type { Undoable } from './undo-dialog.tsx';
import { type Upload, UploadRow } from './upload-row.tsx';

interface Props {
  /** The ids of the imports that were undone on this page. */
  undone: number[];
  onUndo(undoable: Undoable): void;
}

export function Uploads({ undone, onUndo }: Props): JSX.Element {
  const pentest_id = usePentest().id;
  const [uploads, setUploads] = useState<Upload[]>([]);
  const [previewsFirst, setPreviewsFirst] = useState(false);
  // One at a time, so that a later report overwrites an earlier one.
  const queue = useRef(Promise.resolve());
  const nextKey = useRef(0);
  const failures = useUploadFailures('Importing');

  function send({ key, file, format, isPreview }: Upload): void {
    const show = (state: Partial<Upload>): void =>
      setUploads((all) =>
        all.map((each) => (each.key === key ? { key, file, format, isPreview, ...state } : each)),
      );
    show({});
    failures.forget(file);
    queue.current = queue.current.then(() =>
      uploader((share) => show({ share }))
        .call('POST /pentests/{pentest_id}/ingest', {
          pentest_id,
          query: isPreview ? { dry_run: true } : {},
          upload: fileForm(file, format ? { format } : {}),
        })
        .then(
          (result) => show({ result }),
          (error) => {
            failures.note(file, error);
            show({ error });
          },
        ),
    );
  }

  function add(files: File[]): void {
    const added = files.map((file) => ({ key: nextKey.current++, file, isPreview: previewsFirst }));
    setUploads((all) => [...added, ...all]);
    for (const upload of added) send(upload);
  }

  function dismiss({ key, file }: Upload): void {
    failures.forget(file);
    setUploads((all) => all.filter((each) => each.key !== key));
  }

  return (
    <>
      <DropZone
        label="Drop reports here, or choose files"
        hint="nmap XML, masscan, naabu, subfinder, httpx, nuclei, Nessus (also CSV), Burp XML, ZAP or OpenVAS (also CSV); plain, gzipped or zipped"
        onFiles={add}
      />
      <div class="row">
        <Checkbox
          label="Preview before importing"
          checked={previewsFirst}
          onChange={(event) => setPreviewsFirst(event.currentTarget.checked)}
        />
      </div>
      {uploads.length > 0 && (
        <ul class="stack import-uploads" aria-label="Uploads" aria-live="polite">
          {uploads.map((upload) => (
            <UploadRow
              key={upload.key}
              upload={upload}
              isUndone={undone.some((id) => id === upload.result?.import_id)}
              onSend={(changes) => send({ ...upload, ...changes })}
              onUndo={onUndo}
              onDismiss={() => dismiss(upload)}
            />
          ))}
        </ul>
      )}
    </>
  );
}
