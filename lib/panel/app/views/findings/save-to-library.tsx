import { Library } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { WriteUp } from '../../../../tracker/library/schemas.ts';
import { api } from '../../data/client.ts';
import { useCustomFields } from '../../data/custom-fields.ts';
import { hrefOf, navigate } from '../../navigation/location.ts';
import { ActionButton } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { type CreateOnce, type WriteUpChanges, WriteUpDialog } from './write-up-dialog.tsx';

export function SaveToLibrary({ findingId: finding_id }: { findingId: number }): JSX.Element {
  const [preview, setPreview] = useState<WriteUp | undefined>(undefined);
  const unset = Object.fromEntries(useCustomFields('finding').map(({ name }) => [name, null]));
  async function save(changes: WriteUpChanges, _changesTo: unknown, createOnce: CreateOnce): Promise<void> {
    // What was read is sent whole, in case a colleague has changed the finding since.
    const { cvss_score: _, ...read } = preview as WriteUp;
    const body = { ...read, ...changes, fields: { ...unset, ...read.fields, ...changes.fields } };
    const id = await createOnce((headers) =>
      api.call('POST /findings/{finding_id}/library', { finding_id, body, headers }),
    );
    navigate(hrefOf(`/library/${id}`));
  }
  return (
    <>
      <ActionButton
        icon={Library}
        action={async () =>
          setPreview(await api.call('GET /findings/{finding_id}/library-preview', { finding_id }))
        }
      >
        Save to library
      </ActionButton>
      {preview && (
        <WriteUpDialog
          title="Save to library"
          draftName={`finding:${finding_id}`}
          writeUp={preview}
          save={save}
          onClose={() => setPreview(undefined)}
        >
          <Notice>
            This text will reach other clients’ reports. Known names, hosts and addresses are replaced. Read
            it for people, products, paths and secrets, which cannot be detected.
          </Notice>
        </WriteUpDialog>
      )}
    </>
  );
}
