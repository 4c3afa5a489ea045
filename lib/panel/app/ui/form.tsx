import type { ComponentChildren, JSX } from 'preact';
import { useAction } from '../data/action.ts';
import { Button } from './button.tsx';
import { Failure } from './feedback.tsx';

/** A submitted form's fields, by name. */
export class Entries {
  readonly form: HTMLFormElement;
  readonly #data: FormData;

  constructor(form: HTMLFormElement) {
    this.form = form;
    this.#data = new FormData(form);
  }

  /** As typed. For a select, give its enum type as `Value`. */
  text<Value extends string = string>(name: string): NoInfer<Value> {
    return String(this.#data.get(name) ?? '') as Value;
  }

  /** Null when left blank. */
  optional(name: string): string | null {
    return this.text(name).trim() ? this.text(name) : null;
  }

  checked(name: string): boolean {
    return this.#data.has(name);
  }

  all<Value extends string = string>(name: string): NoInfer<Value>[] {
    return this.#data.getAll(name) as Value[];
  }
}

export interface FormProps {
  onSubmit(entries: Entries): unknown;
  /** The words on the button. */
  submit: string;
  danger?: boolean;
  /** Shown beside the button. */
  extra?: ComponentChildren;
  children?: ComponentChildren;
}

/** A failure is shown above the button, and the fields keep what was typed. Ctrl-Enter submits. */
export function Form({ onSubmit, submit, danger, extra, children }: FormProps): JSX.Element {
  const { run, busy, error } = useAction();
  return (
    <form
      class="form"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        if (!busy) run(() => onSubmit(new Entries(event.currentTarget)));
      }}
      onKeyDown={(event) => {
        if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
      }}
    >
      {children}
      <Failure error={error} />
      <div class="row form-actions">
        {extra}
        <Button kind={danger ? 'danger' : 'primary'} submits busy={busy}>
          {submit}
        </Button>
      </div>
    </form>
  );
}
