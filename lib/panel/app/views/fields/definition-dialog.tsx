import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { ApiError } from '../../../../client/http.ts';
import type { CustomField, FieldHolder } from '../../../../tracker/fields/schemas.ts';
import { fieldTypes } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/client.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { Checkbox, SelectField, TextArea, TextField } from '../../ui/fields.tsx';
import type { Entries } from '../../ui/form.tsx';
import { type FieldView, useSharedRecord } from '../../ui/shared-record.tsx';
import { ValueInput } from './inputs.tsx';

interface Props {
  holder: FieldHolder;
  /** Without it, a new one is defined. */
  field?: CustomField;
  onClose(): void;
}

export function DefinitionDialog({ holder, field, onClose }: Props): JSX.Element {
  const [type, setType] = useState(field?.type ?? 'text');
  const [lines, setLines] = useState(field?.choices.join('\n') ?? '');
  // By each held value that would not fit, what it becomes. It starts as itself, so that none is cleared unasked.
  const [replacements, setReplacements] = useState(new Map<string, string>());
  const choices = type === 'choice' ? lines.split('\n').flatMap((line) => line.trim() || []) : [];
  const choicesView: FieldView<string[]> = {
    label: 'Choices',
    describe: (list) => list.join('\n'),
    take: (list) => setLines(list.join('\n')),
  };
  const shared = useSharedRecord('this field', field, { views: { choices: choicesView } });

  async function save(entries: Entries): Promise<unknown> {
    const [required, in_report] = [entries.checked('required'), entries.checked('in_report')];
    const definition = { label: entries.text('label'), type, choices, required, in_report };
    if (!field) {
      const name = entries.optional('name') ?? undefined;
      return api.call('POST /org/fields', { body: { ...definition, name, applies_to: holder } });
    }
    const replace = Object.fromEntries([...replacements].filter(([old, text]) => text !== old));
    try {
      return await shared.save(entries.form, definition, (body) =>
        api.call('PATCH /org/fields/{field_id}', {
          field_id: field.id,
          body: { ...body, ...(Object.keys(replace).length > 0 && { replace }) },
        }),
      );
    } catch (error) {
      const unfit = error instanceof ApiError && (error.details.unfit_values as string[] | undefined);
      if (unfit) setReplacements(new Map([...unfit.map((old) => [old, old] as const), ...replacements]));
      throw error;
    }
  }
  return (
    <FormDialog
      title={field ? `Edit ${field.label}` : `New field for ${holder}s`}
      submit={field ? shared.submit : 'Create'}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Label" name="label" required defaultValue={field?.label} />
      {!field && (
        <TextField
          label="Name"
          name="name"
          placeholder="Made from the label"
          hint="What templates and scripts call it. It cannot be changed later."
        />
      )}
      <SelectField
        label="Type"
        name="type"
        choices={fieldTypes}
        chosen={type}
        onChoose={(chosen) => setType(chosen as CustomField['type'])}
      />
      {type === 'choice' && (
        <TextArea
          label="Choices"
          name="choices"
          rows={5}
          hint={`One on each line.${field ? ' If you rename or remove one that is in use, you are asked what it becomes.' : ''}`}
          value={lines}
          onInput={(event) => setLines(event.currentTarget.value)}
        />
      )}
      <Checkbox
        label="Print it in the report"
        name="in_report"
        hint="The client will read it, also where it is filled in already. A template prints any field that it names."
        defaultChecked={field?.in_report}
      />
      <Checkbox
        label="Required"
        name="required"
        hint={`The report’s checks name each ${holder} that lacks it.`}
        defaultChecked={field?.required}
      />
      {[...replacements].map(([old, text], at) => (
        <ValueInput
          key={old}
          field={{ label: `“${old.slice(0, 80)}” becomes`, type: type === 'choice' ? type : 'text', choices }}
          name={`replace[${at}]`}
          text={text}
          hint={!text.trim() && 'It will be cleared wherever it is held.'}
          onEdit={(next) => setReplacements(new Map([...replacements, [old, next]]))}
        />
      ))}
      {shared.conflicts}
    </FormDialog>
  );
}
