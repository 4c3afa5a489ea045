import type { ComponentChildren } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { ApiError } from '../../../client/http.ts';
import type { Seen } from '../../../formats/input/seen.ts';
import { labelOf } from '../../../formats/text/words.ts';
import { type Conflict, Conflicts, REPLACE_THEIRS } from './conflict.tsx';
import { withPlainEnds } from './line-ends.ts';

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

/** How a form shows one field of the record. */
export interface FieldView<Value = unknown> {
  label: string;
  describe(value: Value): string;
  /** Puts a value into the form. */
  take(value: Value, form: HTMLFormElement): void;
}

interface Options {
  /** For the fields that are not one control with the field's name. */
  views?: Record<string, FieldView>;
  /** Fields that give each other their meaning, so a change to one needs all to be as they were seen. */
  together?: string[];
}

interface SharedRecord<Data> {
  /** The record as the user knows it: as it was opened, and with the conflicts that have been shown. */
  known: Data;
  /** Sends the edited fields, if there are any. Where a colleague has changed one, it shows both versions and throws. */
  save<Edited extends object, Reply>(
    form: HTMLFormElement,
    edited: Edited,
    send: (body: Partial<Edited> & { seen: Seen }) => Promise<Reply>,
  ): Promise<Reply | undefined>;
  /** Goes at the end of the form. */
  conflicts: ComponentChildren;
  /** The words on the form's button. */
  submit: string;
}

/** A control changes the line ends of its text, and a blank one stands for null. Neither is an edit. */
function spell(value: unknown, control: unknown): string {
  if (typeof value !== 'string') return JSON.stringify(value ?? null);
  const text = control instanceof HTMLInputElement ? value.replace(/[\r\n]/g, '') : withPlainEnds(value);
  return JSON.stringify(text.trim() ? text : null);
}

function viewOf(control: Control): FieldView {
  const label = control.labels?.[0]?.textContent ?? labelOf(control.name);
  if (control instanceof HTMLInputElement && control.type === 'checkbox')
    return {
      label,
      describe: (isOn) => (isOn ? 'Yes' : 'No'),
      take: (isOn) => control.checked !== isOn && control.click(),
    };
  const options = control instanceof HTMLSelectElement ? [...control.options] : [];
  return {
    label,
    describe: (value) => options.find((each) => each.value === (value ?? ''))?.text ?? String(value ?? ''),
    take(value) {
      control.value = String(value ?? '');
      // For a control whose value is held in a state or a draft.
      for (const type of ['input', 'change']) control.dispatchEvent(new Event(type, { bubbles: true }));
    },
  };
}

/** For a form that edits a record which colleagues can change too. `opened` is what the form was filled from. */
export function useSharedRecord<Data extends object | undefined>(
  what: string,
  opened: Data,
  { views = {}, together = [] }: Options = {},
): SharedRecord<Data> {
  const [shown, setShown] = useState<Seen>({});
  const [open, setOpen] = useState<Record<string, Conflict>>({});
  // A choice is made renders later than the save that offered it.
  const latestViews = useRef(views);
  latestViews.current = views;
  const known: Seen = { ...opened, ...shown };

  function conflictOver(form: HTMLFormElement, name: string, edited: unknown, stored: unknown): Conflict {
    const control = form.elements.namedItem(name) as Control;
    const view = views[name] ?? viewOf(control);
    const [mine, theirs] = [view.describe(edited), view.describe(stored)];
    // The user may have typed on, so their side is left as it is in the form.
    function onChoose(text: string): void {
      const { take } = latestViews.current[name] ?? view;
      if (text !== mine) take(text === theirs ? stored : `${control.value}\n\n${theirs}`, form);
      setOpen(({ [name]: _, ...rest }) => rest);
    }
    const isProse = !views[name] && control instanceof HTMLTextAreaElement;
    return { label: view.label, mine, theirs, isProse, onChoose };
  }

  const save: SharedRecord<Data>['save'] = async (form, edited, send) => {
    const changes = Object.entries(edited).filter(([name, value]) => {
      const control = form.elements.namedItem(name);
      return (
        value !== undefined && (!(name in known) || spell(value, control) !== spell(known[name], control))
      );
    });
    if (changes.length === 0) return undefined;
    const names = changes.map(([name]) => name);
    if (names.some((name) => together.includes(name))) names.push(...together);
    // A password is sent, but was never read.
    const seen = Object.fromEntries(names.filter((name) => name in known).map((name) => [name, known[name]]));
    try {
      const reply = await send({ ...(Object.fromEntries(changes) as Partial<typeof edited>), seen });
      setOpen({});
      return reply;
    } catch (error) {
      const current = error instanceof ApiError && (error.details.current as Seen | undefined);
      if (!current) throw error;
      const conflicts = Object.entries(current).map(([name, stored]) => [
        name,
        conflictOver(form, name, (edited as Seen)[name], stored),
      ]);
      setShown({ ...shown, ...current });
      setOpen(Object.fromEntries(conflicts));
      throw new Error('Choose a version, then save again.');
    }
  };

  const conflicts = Object.values(open);
  return {
    known: (opened && known) as Data,
    save,
    conflicts: conflicts.length > 0 && <Conflicts what={what} conflicts={conflicts} />,
    submit: conflicts.length > 0 ? REPLACE_THEIRS : 'Save',
  };
}
