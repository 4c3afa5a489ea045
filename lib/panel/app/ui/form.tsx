import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { useAction } from '../data/action.ts';
import { forgetTypedText } from '../data/typed-text.ts';
import { Button } from './button.tsx';
import { problemsIn } from './failure-text.ts';
import { Failure } from './feedback.tsx';
import { ProblemContext } from './fields.tsx';
import { focusIfJustOpened } from './focus.ts';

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
  /** Names it, should it fail after the user has left. The default is `submit`. */
  what?: string;
  danger?: boolean;
  /** It keeps what is typed during a save, and disables `extra` itself. Other forms would drop the text, so they take none. */
  typesAhead?: boolean;
  /** Shown beside the button, and disabled during a save, which cannot be called back. */
  extra?: ComponentChildren;
  children?: ComponentChildren;
}

/** A failure is shown beside its field or else above the button, and the fields keep what was typed. Ctrl-Enter submits. */
export function Form({
  onSubmit,
  submit,
  what = submit,
  danger,
  typesAhead,
  extra,
  children,
}: FormProps): JSX.Element {
  const { run, busy, error } = useAction(what);
  const element = useRef<HTMLFormElement>(null);
  const { byControl, general } = useMemo(() => problemsIn(element.current, error), [error]);
  useEffect(() => document.getElementById([...byControl.keys()][0] ?? '')?.focus(), [byControl]);
  useLayoutEffect(() => focusIfJustOpened(element.current), []);
  const isHeld = busy && !typesAhead;
  async function send(form: HTMLFormElement): Promise<void> {
    if (await run(() => onSubmit(new Entries(form)))) forgetTypedText(form);
  }
  return (
    <form
      ref={element}
      class="form"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        if (!busy) send(event.currentTarget);
      }}
      onBeforeInput={(event) => {
        if (isHeld && (event.target as HTMLInputElement).form === element.current) event.preventDefault();
      }}
      onKeyDown={(event) => {
        if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
        // A dialog's form may be inside the page's.
        event.stopPropagation();
        if (!event.repeat) event.currentTarget.requestSubmit();
      }}
    >
      <ProblemContext.Provider value={byControl}>{children}</ProblemContext.Provider>
      <Failure error={general} />
      <div class="row form-actions">
        <fieldset class="form-extra" disabled={isHeld}>
          {extra}
        </fieldset>
        <Button kind={danger ? 'danger' : 'primary'} submits busy={busy}>
          {submit}
        </Button>
      </div>
    </form>
  );
}
