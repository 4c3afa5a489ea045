import { Upload } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';

interface DropZoneProps {
  label: string;
  hint?: ComponentChildren;
  onFiles(files: File[]): void;
}

/** Takes files that are dropped on it or chosen through it. */
export function DropZone({ label, hint, onFiles }: DropZoneProps): JSX.Element {
  const [isOver, setOver] = useState(false);
  const take = (files: FileList | null | undefined): unknown => files?.length && onFiles([...files]);
  return (
    <label
      class={`drop-zone ${isOver ? 'over' : ''}`}
      onDragOver={() => setOver(true)}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        setOver(false);
        take(event.dataTransfer?.files);
      }}
    >
      <Upload size={18} />
      <strong>{label}</strong>
      {hint && <small>{hint}</small>}
      <input
        type="file"
        class="unseen"
        multiple
        aria-label={label}
        onChange={({ currentTarget }) => {
          take(currentTarget.files);
          currentTarget.value = '';
        }}
      />
    </label>
  );
}
