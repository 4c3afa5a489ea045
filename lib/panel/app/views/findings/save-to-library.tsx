import { Library } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { nameIn } from '../../../../tracker/fields/values.ts';
import type { Preview } from '../../../../tracker/library/schemas.ts';
import { api } from '../../data/client.ts';
import { useCustomFields } from '../../data/custom-fields.ts';
import { useDraft } from '../../data/draft.ts';
import { hrefOf, navigate } from '../../navigation/location.ts';
import { ActionButton } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { type FieldName, fieldsOf, LABELS, type OwnField } from './fields.ts';
import { ReplacedText } from './replaced-text.tsx';
import { idOf } from './replacements.ts';
import { type CreateOnce, type WriteUpChanges, WriteUpDialog } from './write-up-dialog.tsx';

const NONE: string[] = [];

interface Props {
  findingId: number;
  preview: Preview;
  onClose(): void;
}

function PreviewDialog({ findingId: finding_id, preview, onClose }: Props): JSX.Element {
  const { replacements, cvss_score: _, ...read } = preview;
  const [kept = NONE, setKept] = useDraft<string[]>(`kept:finding:${finding_id}`);
  const customFields = useCustomFields('finding');
  async function save(changes: WriteUpChanges, _changesTo: unknown, createOnce: CreateOnce): Promise<void> {
    // What was read is sent whole, in case a colleague has changed the finding since.
    const unset = Object.fromEntries(customFields.map(({ name }) => [name, null]));
    const texts = { ...read, ...changes, fields: { ...unset, ...read.fields, ...changes.fields } };
    const written = [...Object.values(texts), ...Object.values(texts.fields)].join('\n');
    const undone = replacements.filter(
      (each) => kept.includes(idOf(each)) && written.includes(each.original),
    );
    const body = { ...texts, keep: [...new Set(undone.map(({ original }) => original))] };
    const id = await createOnce((headers) =>
      api.call('POST /findings/{finding_id}/library', { finding_id, body, headers }),
    );
    navigate(hrefOf(`/library/${id}`));
  }
  function close(): void {
    setKept(undefined);
    onClose();
  }
  const base = fieldsOf(preview);
  const changedFields = [...new Set(replacements.map(({ field }) => field as FieldName))];
  return (
    <WriteUpDialog
      title="Save to library"
      draftName={`finding:${finding_id}`}
      writeUp={preview}
      save={save}
      onClose={close}
      preface={(fields, edit) => (
        <>
          <Notice>
            This text will reach every member, and other clients’ reports. Read it for people, products and
            paths, which cannot be detected.
            {replacements.length > 0 && ' Choose a highlighted replacement to undo it.'}
          </Notice>
          {changedFields.map((field) => (
            <ReplacedText
              key={field}
              field={field}
              label={
                LABELS[field as OwnField] ??
                customFields.find(({ name }) => name === nameIn(field))?.label ??
                field
              }
              text={fields[field] ?? ''}
              preview={base[field] ?? ''}
              replacements={replacements}
              kept={kept}
              onToggle={(replacement, text) => {
                const id = idOf(replacement);
                setKept(kept.includes(id) ? kept.filter((other) => other !== id) : [...kept, id]);
                edit(field, text);
              }}
            />
          ))}
        </>
      )}
    />
  );
}

export function SaveToLibrary({ findingId: finding_id }: { findingId: number }): JSX.Element {
  const [preview, setPreview] = useState<Preview | undefined>(undefined);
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
        <PreviewDialog findingId={finding_id} preview={preview} onClose={() => setPreview(undefined)} />
      )}
    </>
  );
}
