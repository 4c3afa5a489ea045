import type { ComponentChildren, JSX } from 'preact';
import type { BodyOf } from '../../../../client/tracker.ts';
import { severities } from '../../../../tracker/findings/severity.ts';
import type { WriteUp } from '../../../../tracker/library/schemas.ts';
import { changesFrom } from '../../data/changes.ts';
import { useDraft } from '../../data/draft.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { SelectField, TextField } from '../../ui/fields.tsx';
import { MarkdownEditor } from '../../ui/markdown-editor.tsx';
import {
  bodyOf,
  type FieldName,
  type Fields,
  fieldsOf,
  LABELS,
  MARKDOWN_FIELDS,
} from '../findings/fields.ts';

interface Props {
  title: string;
  draftName: string;
  writeUp?: WriteUp;
  /** Given the fields that were changed. */
  save(changes: BodyOf<'PATCH /library/{entry_id}'>): Promise<unknown>;
  onClose(): void;
  children?: ComponentChildren;
}

export function WriteUpDialog({ title, draftName, writeUp, save, onClose, children }: Props): JSX.Element {
  const [changes = {}, store] = useDraft<Partial<Fields>>(`write-up:${draftName}`);
  const base = fieldsOf(writeUp);
  const fields = { ...base, ...changes };
  const edit = (name: FieldName, text: string): void =>
    store(changesFrom(base, { ...changes, [name]: text }));
  const line = (name: FieldName): JSX.Element => (
    <TextField
      label={LABELS[name]}
      required={name === 'title'}
      value={fields[name]}
      onInput={(event) => edit(name, event.currentTarget.value)}
    />
  );
  function close(): void {
    store(undefined);
    onClose();
  }
  return (
    <FormDialog wide title={title} submit="Save" onSubmit={() => save(bodyOf(base, changes))} onClose={close}>
      {children}
      {line('title')}
      <div class="fields">
        <SelectField
          label={LABELS.severity}
          choices={[['', 'Follow the score'], ...severities]}
          chosen={fields.severity}
          onChoose={(value) => edit('severity', value)}
        />
        {line('cwe')}
      </div>
      {line('cvss_vector')}
      {MARKDOWN_FIELDS.map((name) => (
        <MarkdownEditor
          key={name}
          label={LABELS[name]}
          value={fields[name]}
          onChange={(text) => edit(name, text)}
        />
      ))}
      {line('tags')}
    </FormDialog>
  );
}
