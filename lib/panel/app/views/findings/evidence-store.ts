import { fileForm } from '../../../../client/form.ts';
import { api } from '../../data/client.ts';
import { type Load, useLoad } from '../../data/load.ts';
import type { Evidence } from './unsaved-files.ts';

/** A finding's evidence, on the server or still in this tab. */
export interface EvidenceStore {
  list: Load<Evidence[]>;
  read(item: Evidence): Promise<Blob>;
  add(file: File): Promise<Evidence>;
  setCaption(item: Evidence, caption: string | null): unknown;
  remove(item: Evidence): unknown;
}

export function upload(finding_id: number, file: File, caption?: string | null): Promise<Evidence> {
  return api.call('POST /findings/{finding_id}/attachments', {
    finding_id,
    upload: fileForm(file, caption ? { caption } : {}),
  });
}

export function useStoredEvidence(finding_id: number): EvidenceStore {
  async function listAll(): Promise<Evidence[]> {
    const items: Evidence[] = [];
    for await (const item of api.items('GET /findings/{finding_id}/attachments', { finding_id }))
      items.push(item);
    return items;
  }
  const idsOf = ({ id }: Evidence): { finding_id: number; attachment_id: number } => ({
    finding_id,
    attachment_id: id,
  });
  return {
    list: useLoad(listAll, [finding_id]),
    read: async (item) =>
      (await api.send('GET /findings/{finding_id}/attachments/{attachment_id}', idsOf(item))).blob(),
    add: (file) => upload(finding_id, file),
    setCaption: (item, caption) =>
      api.call('PATCH /findings/{finding_id}/attachments/{attachment_id}', {
        ...idsOf(item),
        body: { caption },
      }),
    remove: (item) => api.call('DELETE /findings/{finding_id}/attachments/{attachment_id}', idsOf(item)),
  };
}
