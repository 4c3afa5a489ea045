import { Trash2, X } from 'lucide-preact';
import { type ComponentChildren, createContext, type JSX } from 'preact';
import { useContext, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { ignoreSecondClick } from '../data/double-click.ts';
import { askToDiscard, type Question, withdrawQuestion } from '../data/interruptions.ts';
import { Outdated } from '../data/seen.ts';
import { hasTypedText } from '../data/typed-text.ts';
import { Button, type ButtonLook } from './button.tsx';
import { Form, type FormProps } from './form.tsx';

interface DialogProps {
  title: string;
  onClose(): void;
  wide?: boolean;
  /** Closing would lose something besides the text typed into its forms, which is noticed without this. */
  unsaved?: boolean;
  /** What to ask then, if it is not about unsaved changes. */
  question?: Question;
  children?: ComponentChildren;
}

const STILL_SAVING: Question = {
  title: 'Closing does not stop the save. Close anyway?',
  keep: 'Wait',
  discard: 'Close anyway',
};

/** A control that saves each change is passed over, since an arrow key that is meant to scroll would change it. */
const FIRST_CONTROL = ':is([autofocus], input, textarea, select):not([data-saves])';

const LeaveContext = createContext<(() => void) | undefined>(undefined);

/** Closes the dialog that it is in, as the X does. */
export function CancelButton(): JSX.Element {
  return <Button onClick={useContext(LeaveContext)}>Cancel</Button>;
}

/** Open for as long as it is rendered. Escape and the X ask before they lose anything, and a click beside it does nothing. */
export function Dialog({ title, onClose, wide, unsaved, question, children }: DialogProps): JSX.Element {
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const asked = useRef<(() => void) | undefined>(undefined);
  useLayoutEffect(() => {
    const dialog = element.current;
    const opener = document.activeElement as HTMLElement | null;
    ignoreSecondClick();
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>(FIRST_CONTROL)?.focus();
    return () => {
      ignoreSecondClick();
      withdrawQuestion(asked.current);
      dialog?.close();
      opener?.focus();
    };
  }, []);
  function leave(): void {
    const dialog = element.current;
    const isSaving = dialog?.querySelector('[type=submit][aria-busy=true]');
    asked.current = onClose;
    if (isSaving) askToDiscard(onClose, STILL_SAVING);
    else if (unsaved || (dialog && hasTypedText(dialog))) askToDiscard(onClose, question);
    else onClose();
  }
  // The key itself is taken, since a browser lets a page refuse only one `cancel` event in a row.
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Escape' || event.defaultPrevented || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) leave();
  }
  return (
    <dialog
      ref={element}
      class={wide ? 'wide' : undefined}
      aria-labelledby={titleId}
      onKeyDown={onKeyDown}
      onCancel={(event) => {
        if (event.target !== element.current) return;
        event.preventDefault();
        leave();
      }}
    >
      <div class="row dialog-head">
        <h2 id={titleId} class="grow">
          {title}
        </h2>
        <Button kind="quiet" icon={X} label="Close" onClick={leave} />
      </div>
      <LeaveContext.Provider value={leave}>{children}</LeaveContext.Provider>
    </dialog>
  );
}

/** Closes once `onSubmit` has succeeded. */
export function FormDialog({
  title,
  onClose,
  wide,
  unsaved,
  onSubmit,
  ...form
}: Omit<DialogProps, 'question'> & FormProps): JSX.Element {
  return (
    <Dialog title={title} onClose={onClose} wide={wide} unsaved={unsaved}>
      <Form
        what={title}
        extra={<CancelButton />}
        {...form}
        onSubmit={async (entries) => {
          try {
            await onSubmit(entries);
          } catch (error) {
            throw error instanceof Outdated
              ? new Error(`${error.what}. Close this to read the new version.`)
              : error;
          }
          onClose();
        }}
      />
    </Dialog>
  );
}

interface DialogButtonProps extends ButtonLook {
  dialog(close: () => void): JSX.Element;
  /** The dialog shows, and acts on, what was there at the click, whatever is loaded later. */
  pinned?: boolean;
}

/** A button that opens the dialog which `dialog` gives. */
export function DialogButton({ dialog, pinned, ...look }: DialogButtonProps): JSX.Element {
  const [opened, setOpened] = useState<Pick<DialogButtonProps, 'dialog'> | undefined>(undefined);
  return (
    <>
      <Button {...look} onClick={() => setOpened({ dialog })} />
      {opened && (pinned ? opened.dialog : dialog)(() => setOpened(undefined))}
    </>
  );
}

interface DeleteProps extends ButtonLook {
  /** What is deleted, such as "the alias www.example.com". */
  what: string;
  verb?: string;
  consequence?: ComponentChildren;
  action(): unknown;
}

/** Asks to confirm. Without children it is an icon, for a row of a table. */
export function DeleteButton({
  what,
  verb = 'Delete',
  consequence,
  action,
  ...look
}: DeleteProps): JSX.Element {
  return (
    <DialogButton
      icon={Trash2}
      {...(!look.children && { kind: 'quiet', label: `${verb} ${what}` })}
      {...look}
      dialog={(close) => (
        <FormDialog title={`${verb} ${what}?`} submit={verb} danger onClose={close} onSubmit={action}>
          <p>{consequence ?? 'This cannot be undone.'}</p>
        </FormDialog>
      )}
    />
  );
}
