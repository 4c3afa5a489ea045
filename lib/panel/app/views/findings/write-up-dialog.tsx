import type { ComponentChildren, JSX } from 'preact';
import type { BodyOf } from '../../../../client/tracker.ts';
import type { WriteUp } from '../../../../tracker/library/schemas.ts';
import { api } from '../../data/client.ts';
import { useCreationKey } from '../../data/creation-key.ts';
import { useCustomFields } from '../../data/custom-fields.ts';
import { useDraft } from '../../data/draft.ts';
import { AlreadyCreated, unlessGone } from '../../data/retries.ts';
import { Button, DiscardButton } from '../../ui/button.tsx';
import { ClientReads } from '../../ui/client-reads.tsx';
import { Conflicts, REPLACE_THEIRS } from '../../ui/conflict.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { TextField } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { MarkdownEditor } from '../../ui/markdown-editor.tsx';
import { CustomInputs } from '../fields/inputs.tsx';
import { CvssCalculator, tryScoring } from './cvss.tsx';
import {
  bodyOf,
  checkCwe,
  conflictsOf,
  describeConflicts,
  editsTo,
  type FieldName,
  type Fields,
  fieldsOf,
  LABELS,
  MARKDOWN_FIELDS,
  type OwnField,
} from './fields.ts';
import { SeverityField } from './severity-field.tsx';

export type WriteUpChanges = BodyOf<'PATCH /library/{entry_id}'>;

interface Draft {
  changes?: Partial<Fields>;
  /** Each changed field's stored value from before the first edit, which reveals a colleague's change. */
  began?: Partial<Fields>;
  /** What was edited after a first attempt to create the write-up, which may have arrived. */
  later?: Partial<Fields>;
}

/** Creates the write-up with `send`, once however often it is tried, and gives its id. */
export type CreateOnce = (
  send: (headers: Record<string, string>) => Promise<{ id: number }>,
) => Promise<number>;

async function amend(entry_id: number, later: Partial<Fields>): Promise<void> {
  const stored = fieldsOf(await api.call('GET /library/{entry_id}', { entry_id }));
  const changes = editsTo(stored, later);
  if (Object.keys(changes).length > 0)
    await api.call('PATCH /library/{entry_id}', { entry_id, body: bodyOf(stored, changes) });
}

interface Props {
  title: string;
  draftName: string;
  writeUp?: WriteUp;
  /**
   * Saves the changed fields; a result of false keeps the dialog open. To retry on a newer version, call
   * `changesTo`, which gives undefined if a colleague has changed one of the same fields.
   */
  save(
    changes: WriteUpChanges,
    changesTo: (latest: WriteUp) => WriteUpChanges | undefined,
    createOnce: CreateOnce,
  ): Promise<unknown>;
  onClose(): void;
  /** What comes above the fields. It may change them. */
  preface?(fields: Fields, edit: (name: FieldName, text: string) => void): ComponentChildren;
}

export function WriteUpDialog({ title, draftName, writeUp, save, onClose, preface }: Props): JSX.Element {
  const [{ changes = {}, began = {}, later } = {}, store] = useDraft<Draft>(`write-up:${draftName}`);
  const key = useCreationKey(`write-up:${draftName}`);
  const customFields = useCustomFields('finding');
  const base = fieldsOf(writeUp);
  const fields = { ...base, ...changes };
  const conflicts = conflictsOf({ ...base, ...began }, changes, base);
  function edit(
    name: FieldName,
    text: string,
    from = name in changes ? began[name] : (base[name] ?? ''),
  ): void {
    store({
      changes: editsTo(base, { ...changes, [name]: text }),
      began: { ...began, [name]: from },
      later: key.isUsed ? { ...later, [name]: text } : undefined,
    });
  }
  const resolve = (name: FieldName, text: string): void => edit(name, text, base[name] ?? '');
  function changesTo(latest: WriteUp): WriteUpChanges | undefined {
    const theirs = fieldsOf(latest);
    return conflictsOf(base, changes, theirs).length > 0 ? undefined : bodyOf(theirs, changes);
  }
  const line = (name: OwnField): JSX.Element => (
    <TextField
      label={LABELS[name]}
      required={name === 'title'}
      value={fields[name]}
      onInput={(event) => edit(name, event.currentTarget.value)}
    />
  );
  const unsaved = Object.keys(changes).length > 0;
  function close(): void {
    store(undefined);
    key.forget();
    onClose();
  }
  const createOnce: CreateOnce = async (send) => {
    const { id } = await send(key.headers()).catch((error) => {
      if (error instanceof AlreadyCreated) return error;
      throw error;
    });
    if (!later) return id;
    try {
      await amend(id, later);
      return id;
    } catch (error) {
      unlessGone(error);
      key.forget();
      return (await send(key.headers())).id;
    }
  };
  async function submit(): Promise<void> {
    checkCwe(fields, base);
    if ((await save(bodyOf(base, changes), changesTo, createOnce)) !== false) close();
  }
  return (
    <Dialog wide title={title} unsaved={unsaved} onClose={close}>
      <Form
        submit={conflicts.length > 0 ? REPLACE_THEIRS : 'Save'}
        danger={conflicts.length > 0}
        onSubmit={submit}
        extra={
          unsaved ? <DiscardButton unsaved onDiscard={close} /> : <Button onClick={close}>Cancel</Button>
        }
      >
        {preface?.(fields, edit)}
        <ClientReads what="the write-up in each finding that starts from it, but not the tags" />
        {line('title')}
        <div class="fields">
          <SeverityField
            chosen={fields.severity}
            scored={tryScoring(fields.cvss_vector, writeUp).severity}
            onChoose={(value) => edit('severity', value)}
          />
          {line('cwe')}
        </div>
        <CvssCalculator
          vector={fields.cvss_vector}
          stored={writeUp}
          onChange={(vector) => edit('cvss_vector', vector)}
        />
        {MARKDOWN_FIELDS.map((name) => (
          <MarkdownEditor
            key={name}
            name={name}
            label={LABELS[name]}
            value={fields[name]}
            onChange={(text) => edit(name, text)}
          />
        ))}
        <CustomInputs holder="finding" texts={fields} onEdit={edit} />
        {line('tags')}
        {conflicts.length > 0 && (
          <Conflicts
            what="this write-up"
            conflicts={describeConflicts(conflicts, fields, base, resolve, customFields)}
          />
        )}
      </Form>
    </Dialog>
  );
}
