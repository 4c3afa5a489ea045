import { fileForm } from '../../../../client/form.ts';
import type { Seen } from '../../../../formats/input/seen.ts';
import { api } from '../../data/client.ts';
import { type Load, useLoad } from '../../data/load.ts';
import { useIdentity } from '../../data/session.ts';
import { formatBytes } from '../../ui/format.ts';

export interface Evidence {
  id: number;
  name: string;
  content_type: string;
  size: number;
  caption: string | null;
  /** Once it is saved. */
  finding_id?: number;
  unmasked?: boolean;
  /** Names its content in this tab, for as long as it is not saved. */
  contentId?: number;
}

/** A finding's evidence, on the server or with an editor's unsaved changes. */
export interface EvidenceStore {
  list: Load<Evidence[]>;
  /** Its changes wait for the editor's Save. */
  isDraft?: true;
  read(item: Evidence): Promise<Blob>;
  add(file: File): Promise<Evidence>;
  /** Takes what is pasted into a text. */
  addToText?(file: File): Promise<Evidence>;
  /** Takes what is pasted on the page. */
  paste?(file: File): Promise<unknown>;
  setCaption(item: Evidence, caption: string | null, seen?: Seen): unknown;
  remove(item: Evidence): unknown;
}

export function requireFits({ size }: File, maxBytes: number): void {
  if (size > maxBytes)
    throw new Error(`It is larger than the limit of ${formatBytes(maxBytes)}, so it was not added.`);
}

export async function listEvidence(finding_id: number | undefined): Promise<Evidence[]> {
  const items: Evidence[] = [];
  if (finding_id)
    for await (const item of api.items('GET /findings/{finding_id}/attachments', { finding_id }))
      items.push(item);
  return items;
}

/** A finding that is not created yet has no id, and no evidence. */
export function useStoredEvidence(finding_id = 0): EvidenceStore {
  const { max_upload_bytes } = useIdentity();
  const idsOf = ({ id }: Evidence): { finding_id: number; attachment_id: number } => ({
    finding_id,
    attachment_id: id,
  });
  return {
    list: useLoad(() => listEvidence(finding_id), [finding_id]),
    read: async (item) =>
      (await api.send('GET /findings/{finding_id}/attachments/{attachment_id}', idsOf(item))).blob(),
    async add(file) {
      requireFits(file, max_upload_bytes);
      return api.call('POST /findings/{finding_id}/attachments', { finding_id, upload: fileForm(file) });
    },
    setCaption: (item, caption, seen) =>
      api.call('PATCH /findings/{finding_id}/attachments/{attachment_id}', {
        ...idsOf(item),
        body: { caption, seen },
      }),
    remove: (item) => api.call('DELETE /findings/{finding_id}/attachments/{attachment_id}', idsOf(item)),
  };
}
