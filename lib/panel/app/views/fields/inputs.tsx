import type { ComponentChildren, JSX } from 'preact';
import { useContext } from 'preact/hooks';
import type { CustomField, FieldHolder } from '../../../../tracker/fields/schemas.ts';
import { type FieldPath, nameIn, pathOf } from '../../../../tracker/fields/values.ts';
import { CustomFieldsContext, useCustomFields } from '../../data/custom-fields.ts';
import { ClientReads } from '../../ui/client-reads.tsx';
import { Failure } from '../../ui/feedback.tsx';
import { type Choice, SelectField, TextArea, TextField } from '../../ui/fields.tsx';
import { MarkdownEditor } from '../../ui/markdown-editor.tsx';
import type { FieldTexts } from './texts.ts';
import './fields.css';

interface InputProps {
  field: Pick<CustomField, 'label' | 'type' | 'choices'>;
  name: string;
  text: string;
  onEdit(text: string): void;
  hint?: ComponentChildren;
}

/** One value, on one line whatever its type. */
export function ValueInput({
  field: { label, type, choices },
  name,
  text,
  onEdit,
  hint,
}: InputProps): JSX.Element {
  if (type === 'choice') {
    // A draft may hold a choice that has been removed since.
    const listed = [...new Set([...choices, text])].filter(Boolean).map((choice): Choice => [choice, choice]);
    return (
      <SelectField
        {...{ label, name, hint }}
        choices={[['', 'None'], ...listed]}
        chosen={text}
        onChoose={onEdit}
      />
    );
  }
  // A number is typed as text, since a number's box would drop what it cannot read without a word.
  const look = type === 'date' ? { type: 'date' as const, max: '9999-12-31' } : {};
  return (
    <TextField
      {...{ label, name, hint }}
      {...look}
      value={text}
      onInput={(event) => onEdit(event.currentTarget.value)}
    />
  );
}

function hintOf({ printed, in_report, required, type, applies_to }: CustomField): JSX.Element {
  const unprinted =
    type === 'markdown' && applies_to === 'finding'
      ? 'Not printed, and neither are the pictures that only this field shows.'
      : 'Not printed.';
  return (
    <>
      {printed ? <ClientReads what={in_report ? 'this' : 'this if the template prints it'} /> : unprinted}{' '}
      {required && 'Needed before the report is issued.'}
    </>
  );
}

interface Props {
  holder: FieldHolder;
  texts: FieldTexts;
  onEdit(path: FieldPath, text: string): void;
}

/** A form's custom fields. Each control is named by its field's path. */
export function CustomInputs({ holder, texts, onEdit }: Props): JSX.Element {
  const { data, error, reload } = useContext(CustomFieldsContext);
  const fields = useCustomFields(holder);
  if (!data) return <Failure error={error} retry={reload} />;
  const textOf = ({ name }: CustomField): string => texts[pathOf(name)] ?? '';
  const deleted = Object.keys(texts)
    .flatMap((path) => nameIn(path) ?? [])
    .filter((name) => texts[pathOf(name)] && !fields.some((field) => field.name === name));
  return (
    <>
      {fields.length > 0 && (
        <div class="custom-inputs">
          {fields.map((field) => {
            const name = pathOf(field.name);
            const edit = (text: string): void => onEdit(name, text);
            return field.type === 'markdown' ? (
              <div key={name} class="field custom-prose">
                <MarkdownEditor
                  name={name}
                  label={field.label}
                  value={textOf(field)}
                  rows={3}
                  onChange={edit}
                />
                <small>{hintOf(field)}</small>
              </div>
            ) : (
              <ValueInput
                key={name}
                {...{ field, name }}
                text={textOf(field)}
                onEdit={edit}
                hint={hintOf(field)}
              />
            );
          })}
        </div>
      )}
      {deleted.map((name) => (
        <TextArea
          key={name}
          label={name}
          hint="This field has been deleted, so its text cannot be saved. Move it elsewhere, and empty this."
          value={texts[pathOf(name)]}
          onInput={(event) => onEdit(pathOf(name), event.currentTarget.value)}
        />
      ))}
    </>
  );
}
