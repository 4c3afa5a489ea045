import { Pencil } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { CLIPBOARD_NAME, isOwnCaption, newReference } from '../../../../formats/markdown/references.ts';
import { useAction } from '../../data/action.ts';
import { Button } from '../../ui/button.tsx';
import { ClientReads } from '../../ui/client-reads.tsx';
import { DeleteButton, DialogButton, FormDialog } from '../../ui/dialog.tsx';
import { DropZone } from '../../ui/drop-zone.tsx';
import { eachFile } from '../../ui/each-file.ts';
import { Failure } from '../../ui/feedback.tsx';
import { TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { formatBytes } from '../../ui/format.ts';
import { AttachmentsContext } from '../../ui/markdown.tsx';
import { useSharedRecord } from '../../ui/shared-record.tsx';
import type { Evidence, EvidenceStore } from './evidence-store.ts';
import { claimsToBeRaster, DownloadButton, Picture } from './picture.tsx';
import { PrintedButton, Unmasked } from './printed.tsx';

const TILES_AT_ONCE = 24;

/** Lets the Markdown inside show the finding's evidence, and its editors add to a draft of that. */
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
    const isNameless = item.name === CLIPBOARD_NAME;
    const shown = isOwnCaption(caption, item.name) ? caption : item.caption || (isNameless ? '' : caption);
    return (
      <span key={id} class="finding-figure">
        <Picture item={item} store={store} caption={shown || (isNameless ? 'Screenshot' : item.name)} />
        {shown && <small>{shown}</small>}
      </span>
    );
  }
  async function add(file: File): Promise<string> {
    const item = await (store.addToText ?? store.add)(file);
    return claimsToBeRaster(item) ? newReference(item) : item.name;
  }
  return (
    <AttachmentsContext.Provider value={{ render, add: store.isDraft && add }}>
      {children}
    </AttachmentsContext.Provider>
  );
}

function CaptionDialog({
  item,
  store,
  onClose,
}: {
  item: Evidence;
  store: EvidenceStore;
  onClose(): void;
}): JSX.Element {
  const shared = useSharedRecord('this caption', item);
  function save(entries: Entries): Promise<unknown> {
    const caption = entries.optional('caption');
    return shared.save(entries.form, { caption }, async ({ seen }) => store.setCaption(item, caption, seen));
  }
  return (
    <FormDialog
      title={item.name}
      submit={shared.conflicts ? shared.submit : 'Save caption'}
      onClose={onClose}
      onSubmit={save}
    >
      <TextField
        label="Caption"
        name="caption"
        maxLength={2000}
        hint={<ClientReads />}
        defaultValue={item.caption ?? ''}
      />
      {shared.conflicts}
    </FormDialog>
  );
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
  return (
    <li>
      <Picture item={item} store={store} caption={caption} />
      <div class="finding-title" title={caption}>
        {caption}
      </div>
      {item.unmasked && (
        <div>
          <Unmasked />
        </div>
      )}
      <div class="row">
        <small class="grow">{item.contentId ? 'Not saved' : formatBytes(item.size)}</small>
        {item.finding_id && !store.isDraft && !claimsToBeRaster(item) && (
          <PrintedButton ids={{ finding_id: item.finding_id, attachment_id: item.id }} what={item.name} />
        )}
        {editable && (
          <DialogButton
            kind="quiet"
            icon={Pencil}
            label={`Caption ${item.name}`}
            pinned
            dialog={(close) => <CaptionDialog item={item} store={store} onClose={close} />}
          />
        )}
        <DownloadButton item={item} store={store} />
        {editable && (
          <DeleteButton
            what={item.name}
            consequence={`It is taken out of the text too. ${store.isDraft ? 'Nothing changes until you save.' : 'This cannot be undone.'}`}
            action={() => store.remove(item)}
          />
        )}
      </div>
    </li>
  );
}

export function Tiles({
  items,
  ...tile
}: {
  items: Evidence[];
  store: EvidenceStore;
  editable: boolean;
}): JSX.Element | null {
  if (items.length === 0) return null;
  return (
    <ul class="finding-tiles">
      {items.map((item) => (
        <Tile key={item.contentId ?? item.id} item={item} {...tile} />
      ))}
    </ul>
  );
}

function EvidenceUpload({ store }: { store: EvidenceStore }): JSX.Element {
  const { run, busy, error } = useAction('Adding evidence');
  useEffect(() => {
    function takePasted({ clipboardData, target }: ClipboardEvent): void {
      const files = [...(clipboardData?.files ?? [])];
      const pastesText = clipboardData?.types.includes('text/plain') && target instanceof HTMLInputElement;
      const isElsewhere = target instanceof HTMLTextAreaElement || document.querySelector('dialog[open]');
      const { paste } = store;
      if (paste && files.length > 0 && !pastesText && !isElsewhere) run(() => eachFile(files, paste));
    }
    document.addEventListener('paste', takePasted);
    return () => document.removeEventListener('paste', takePasted);
  });
  return (
    <>
      <DropZone
        label="Add evidence"
        hint={busy ? 'Adding…' : 'Paste a screenshot, drop files here, or choose them'}
        onFiles={(files) => run(() => eachFile(files, store.add))}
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
      <Tiles
        items={items.filter((item, at) => at < limit || item.contentId)}
        store={store}
        editable={editable}
      />
      {items.length > limit && <Button onClick={() => setLimit(limit + TILES_AT_ONCE)}>Show more</Button>}
      {editable && <EvidenceUpload store={store} />}
      {editable && !store.isDraft && <ClientReads what="the pictures and text files, and their captions" />}
    </section>
  );
}
