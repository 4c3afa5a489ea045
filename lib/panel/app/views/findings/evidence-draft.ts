// An editor's changes to evidence. They reach the finding only in the request that saves its text.
import { fileForm } from '../../../../client/form.ts';
import { ApiError } from '../../../../client/http.ts';
import {
  referencedIds,
  withCaption,
  withNewId,
  withoutReferences,
} from '../../../../formats/markdown/references.ts';
import type { AttachmentChange } from '../../../../tracker/findings/attachments.ts';
import { api } from '../../data/client.ts';
import { describeFailure } from '../../ui/failure-text.ts';
import { type Evidence, type EvidenceStore, listEvidence, requireFits } from './evidence-store.ts';
import { heldContent, hold, keepThroughReload, release } from './unsaved-files.ts';

/** Its `id` is its `contentId` until it is uploaded. */
interface AddedFile extends Evidence {
  contentId: number;
  isUploaded?: boolean;
  /** It was pasted into a text, and counts only while a text shows it, so that Ctrl-Z takes it back. */
  isInText?: boolean;
}

export interface EvidenceChanges {
  added: AddedFile[];
  /** To what the finding has already. */
  edited: AttachmentChange[];
  /** Deleted by a save, though the list on screen may still have them. */
  gone: number[];
}

export const NO_EVIDENCE_CHANGES: EvidenceChanges = { added: [], edited: [], gone: [] };

/** The editor's draft, as it is at the moment of each call. */
interface Holder {
  get(): EvidenceChanges;
  set(changes: EvidenceChanges): void;
  texts(): string[];
  /** Changes each of the editor's Markdown texts. */
  rewrite(change: (text: string) => string): void;
}

export class EvidenceDraft {
  readonly #holder: Holder;

  constructor(holder: Holder) {
    this.#holder = holder;
  }

  get #held(): AddedFile[] {
    return this.#holder.get().added;
  }

  get added(): AddedFile[] {
    const shown = this.#holder.texts().flatMap(referencedIds);
    return this.#held.filter(({ id, isInText }) => !isInText || shown.includes(id));
  }

  /** The `attachments` of the request, once `upload` has ended. */
  get changes(): AttachmentChange[] {
    return [...this.added.map(({ id, caption }) => ({ id, caption })), ...this.#holder.get().edited];
  }

  #update(part: Partial<EvidenceChanges>): void {
    this.#holder.set({ ...this.#holder.get(), ...part });
  }

  #updateFile({ contentId }: Evidence, part: Partial<AddedFile>): void {
    this.#update({
      added: this.#held.map((file) => (file.contentId === contentId ? { ...file, ...part } : file)),
    });
  }

  #edit(change: AttachmentChange): void {
    this.#update({ edited: [...this.#holder.get().edited.filter(({ id }) => id !== change.id), change] });
  }

  #drop({ contentId }: AddedFile): void {
    this.#update({ added: this.#held.filter((file) => file.contentId !== contentId) });
    release(contentId);
  }

  /** Only their captions can still be unsaved. */
  #markAttached(ids: number[]): void {
    for (const file of this.#held.filter(({ id }) => ids.includes(id))) {
      this.#drop(file);
      this.#edit({ id: file.id, caption: file.caption });
    }
  }

  /** An upload may have changed its id since it was drawn. */
  #current(item: Evidence): AddedFile | undefined {
    return this.#held.find(({ contentId }) => contentId === item.contentId);
  }

  async add(file: File, maxBytes: number, isInText = false): Promise<Evidence> {
    requireFits(file, maxBytes);
    const id = hold(file);
    const item = {
      id,
      contentId: id,
      name: file.name,
      size: file.size,
      content_type: file.type,
      caption: null,
      isInText,
    };
    this.#update({ added: [...this.#held, item] });
    // Not awaited: a save would leave the file out until a text shows it. The update shows whether it was kept.
    void keepThroughReload(id, file).then(() => this.#current(item) && this.#update({}));
    return item;
  }

  setCaption(item: Evidence, caption: string | null): void {
    const file = this.#current(item);
    if (file) this.#updateFile(file, { caption });
    else this.#edit({ id: item.id, caption });
    if (caption) this.#holder.rewrite((text) => withCaption(text, file ?? item, caption));
  }

  remove(item: Evidence): void {
    const file = this.#current(item);
    const { id } = file ?? item;
    if (file) this.#drop(file);
    // A save whose reply was lost may have attached an upload.
    if (id !== item.contentId) this.#edit({ id, delete: true });
    this.#holder.rewrite((text) => withoutReferences(text, id));
  }

  /** The stored evidence as these changes would leave it. */
  over(stored: EvidenceStore, maxBytes: number): EvidenceStore {
    const changes = new Map(this.changes.map((change) => [change.id, change]));
    const hidden = new Set([...this.#holder.get().gone, ...this.added.map(({ id }) => id)]);
    const kept = (stored.list.data ?? [])
      .filter(({ id }) => !changes.get(id)?.delete && !hidden.has(id))
      .map((item) => ({ ...item, ...changes.get(item.id) }));
    const isKnown = stored.list.data || this.added.length > 0;
    const add = (file: File): Promise<Evidence> => this.add(file, maxBytes);
    return {
      list: { ...stored.list, data: isKnown ? [...kept, ...this.added] : undefined },
      isDraft: true,
      read: async (item) => (item.contentId ? heldContent(item.contentId) : stored.read(item)),
      add,
      paste: add,
      addToText: (file) => this.add(file, maxBytes, true),
      setCaption: (item, caption) => this.setCaption(item, caption),
      remove: (item) => this.remove(item),
    };
  }

  async #upload(pentest_id: number, file: AddedFile): Promise<void> {
    const content = new File([heldContent(file.contentId)], file.name, { type: file.content_type });
    const { id } = await api.call('POST /pentests/{pentest_id}/uploads', {
      pentest_id,
      upload: fileForm(content),
    });
    if (this.#current(file)?.id !== file.id) return;
    this.#updateFile(file, { id, isUploaded: true });
    this.#holder.rewrite((text) => withNewId(text, file.id, id));
  }

  /** Uploads each added file, also those added meanwhile. No finding has them yet. */
  async upload(pentestId: number): Promise<void> {
    for (;;) {
      const file = this.added.find(({ isUploaded }) => !isUploaded);
      if (!file) return;
      await this.#upload(pentestId, file).catch((error) => {
        if (this.#current(file))
          throw new Error(`Nothing was saved. ${file.name}: ${describeFailure(error)}`);
      });
    }
  }

  /** Leaves only what the finding lacks, after a save whose reply was lost or a colleague's deletion. */
  async catchUp(findingId: number): Promise<void> {
    if (this.changes.length === 0) return;
    const stored = new Map((await listEvidence(findingId)).map((item) => [item.id, item]));
    this.#markAttached([...stored.keys()]);
    const isDue = ({ id, caption }: AttachmentChange): boolean =>
      stored.has(id) && stored.get(id)?.caption !== caption;
    this.#update({ edited: this.#holder.get().edited.filter(isDue) });
  }

  /** Awaits the request that carries `changes`. The server forgets old uploads, so a 404 has them sent again. */
  async sentWith<Reply>(request: Promise<Reply>): Promise<Reply> {
    try {
      return await request;
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 404 && error.message.startsWith('Attachment')))
        throw error;
      for (const file of this.#held) this.#updateFile(file, { isUploaded: false });
      throw new Error(
        'Nothing was saved, because the server no longer has the evidence. Save again to send it anew.',
      );
    }
  }

  /** Forgets what was saved, and keeps what the user has changed since it was sent. */
  markSaved(sent: AttachmentChange[]): void {
    this.#markAttached(sent.map(({ id }) => id));
    const saved = new Set(sent.map((change) => JSON.stringify(change)));
    const { edited, gone } = this.#holder.get();
    this.#update({
      edited: edited.filter((change) => !saved.has(JSON.stringify(change))),
      gone: [...gone, ...sent.filter((change) => change.delete).map(({ id }) => id)],
    });
  }

  discard(): void {
    for (const { contentId } of this.#held) release(contentId);
  }
}
