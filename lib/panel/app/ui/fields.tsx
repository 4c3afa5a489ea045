import { type ComponentChildren, type Context, createContext, type JSX } from 'preact';
import { useContext, useId } from 'preact/hooks';
import { labelOf } from '../../../formats/text/words.ts';

interface Labelled {
  label: string;
  hint?: ComponentChildren;
}

type ControlIds = { id: string; 'aria-describedby': string | undefined; 'aria-invalid': true | undefined };

/** What the server found wrong with a form's fields, by the ids of their controls. */
export const ProblemContext: Context<Map<string, string>> = createContext(new Map());

export function Problem({ controlId }: { controlId: string }): JSX.Element | null {
  const problem = useContext(ProblemContext).get(controlId);
  if (!problem) return null;
  return (
    <small id={`${controlId}-problem`} class="field-problem" role="alert">
      {problem}
    </small>
  );
}

export function Field({
  label,
  hint,
  children,
}: Labelled & { children(ids: ControlIds): JSX.Element }): JSX.Element {
  const id = useId();
  const problem = useContext(ProblemContext).get(id);
  const described = [problem && `${id}-problem`, hint && `${id}-hint`].filter(Boolean).join(' ');
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({
        id,
        'aria-describedby': described || undefined,
        'aria-invalid': problem ? true : undefined,
      })}
      <Problem controlId={id} />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function TextField({ label, hint, ...input }: Labelled & JSX.IntrinsicElements['input']): JSX.Element {
  return (
    <Field label={label} hint={hint}>
      {(ids) => <input autocomplete="off" {...input} {...ids} />}
    </Field>
  );
}

export function TextArea({
  label,
  hint,
  ...input
}: Labelled & JSX.IntrinsicElements['textarea']): JSX.Element {
  return (
    <Field label={label} hint={hint}>
      {(ids) => <textarea rows={3} {...input} {...ids} />}
    </Field>
  );
}

/** An enum value, whose label is derived from it, or a value and its label. */
export type Choice = string | readonly [value: string, label: string];

export function Options({ choices, chosen }: { choices: readonly Choice[]; chosen?: string }): JSX.Element {
  const pairs = choices.map((choice) => (typeof choice === 'string' ? [choice, labelOf(choice)] : choice));
  return (
    <>
      {pairs.map(([value, label]) => (
        <option key={value} value={value} selected={value === chosen}>
          {label}
        </option>
      ))}
    </>
  );
}

interface SelectProps extends Labelled {
  name?: string;
  choices: readonly Choice[];
  chosen?: string;
  onChoose?(value: string): void;
  disabled?: boolean;
  required?: boolean;
}

export function SelectField({ label, hint, choices, chosen, onChoose, ...select }: SelectProps): JSX.Element {
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <select {...select} {...ids} onChange={(event) => onChoose?.(event.currentTarget.value)}>
          <Options choices={choices} chosen={chosen} />
        </select>
      )}
    </Field>
  );
}

export function Checkbox({ label, hint, ...input }: Labelled & JSX.IntrinsicElements['input']): JSX.Element {
  return (
    <label class="checkbox">
      <input type="checkbox" {...(input as object)} />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}
