import { Pencil } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { useAction } from '../../data/action.ts';
import { Button } from '../../ui/button.tsx';
import { DeleteButton, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { DropZone } from '../../ui/drop-zone.tsx';
import { describeFailure } from '../../ui/failure-text.ts';
import { Failure } from '../../ui/feedback.tsx';
import { TextField } from '../../ui/fields.tsx';
import { formatBytes } from '../../ui/format.ts';
import { AttachmentsContext } from '../../ui/markdown.tsx';
import type { EvidenceStore } from './evidence-store.ts';
import { claimsToBeRaster, DownloadButton, Picture } from './picture.tsx';
import type { Evidence } from './unsaved-files.ts';

const TILES_AT_ONCE = 24;

/** Lets the Markdown inside show the finding's evidence, and its editors add to it. */
export function WithEvidence({
  store,
  children,
}: {
  store: EvidenceStore;
  children: ComponentChildren;
}): JSX.Element {
  function render(id: number, caption: string): ComponentChildren {
    const item = store.list.data?.find((each) => each.id === id);
    if (!item)
      return <span class="muted">{store.list.data ? `Missing evidence: ${caption || id}` : caption}</span>;
    return (
      <span key={id} class="finding-figure">
        <Picture item={item} store={store} caption={caption || item.name} />
        <small>{caption}</small>
      </span>
    );
  }
  async function add(file: File): Promise<string> {
    const item = await store.add(file);
    const caption = item.name.replace(/\.\w+$/, '').replace(/[[\]\\`]/g, ' ');
    return claimsToBeRaster(item) ? `![${caption}](attachment:${item.id})` : item.name;
  }
  return <AttachmentsContext.Provider value={{ render, add }}>{children}</AttachmentsContext.Provider>;
}

function Tile({
  item,
  store,
  editable,
}: {
  item: Evidence;
  store: EvidenceStore;
  editable: boolean;
}): JSX.Element {
  const caption = item.caption || item.name;
  const captionDialog = (close: () => void): JSX.Element => (
    <FormDialog
      title={item.name}
      submit="Save caption"
      onClose={close}
      onSubmit={(entries) => store.setCaption(item, entries.optional('caption'))}
    >
      <TextField label="Caption" name="caption" defaultValue={item.caption ?? ''} />
    </FormDialog>
  );
  return (
    <li>
      <Picture item={item} store={store} caption={caption} />
      <div class="finding-title" title={caption}>
        {caption}
      </div>
      <div class="row">
        <small class="grow">{formatBytes(item.size)}</small>
        {editable && (
          <DialogButton kind="quiet" icon={Pencil} label={`Caption ${item.name}`} dialog={captionDialog} />
        )}
        <DownloadButton item={item} store={store} />
        {editable && <DeleteButton what={item.name} action={() => store.remove(item)} />}
      </div>
    </li>
  );
}

function EvidenceUpload({ store }: { store: EvidenceStore }): JSX.Element {
  const { run, busy, error } = useAction();
  async function addAll(files: File[]): Promise<void> {
    const failures: string[] = [];
    for (const file of files)
      await store.add(file).catch((failure) => failures.push(`${file.name}: ${describeFailure(failure)}`));
    if (failures.length > 0) throw new Error(failures.join('; '));
  }
  useEffect(() => {
    function takePasted({ clipboardData, target }: ClipboardEvent): void {
      const files = [...(clipboardData?.files ?? [])];
      const pastesText = clipboardData?.types.includes('text/plain') && target instanceof HTMLInputElement;
      if (files.length > 0 && !pastesText && !(target instanceof HTMLTextAreaElement))
        run(() => addAll(files));
    }
    document.addEventListener('paste', takePasted);
    return () => document.removeEventListener('paste', takePasted);
  });
  return (
    <>
      <DropZone
        label="Add evidence"
        hint={busy ? 'Uploading…' : 'Paste a screenshot, drop files here, or choose them'}
        onFiles={(files) => run(() => addAll(files))}
      />
      <Failure error={error} />
    </>
  );
}

export function EvidenceSection({
  store,
  editable,
}: {
  store: EvidenceStore;
  editable: boolean;
}): JSX.Element | null {
  const [limit, setLimit] = useState(TILES_AT_ONCE);
  const { data: items = [], error, reload } = store.list;
  if (!editable && !error && items.length === 0) return null;
  return (
    <section class="stack finding-section">
      <h2>Evidence</h2>
      <Failure error={error} retry={reload} />
      {items.length > 0 && (
        <ul class="finding-tiles">
          {items.slice(0, limit).map((item) => (
            <Tile key={item.id} item={item} store={store} editable={editable} />
          ))}
        </ul>
      )}
      {items.length > limit && <Button onClick={() => setLimit(limit + TILES_AT_ONCE)}>Show more</Button>}
      {editable && <EvidenceUpload store={store} />}
    </section>
  );
}
