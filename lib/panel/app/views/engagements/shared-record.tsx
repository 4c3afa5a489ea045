import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { changesFrom } from '../../data/changes.ts';
import { type Conflict, Conflicts, REPLACE_THEIRS } from '../../ui/conflict.tsx';

type Texts = Record<string, string | null | undefined>;

interface SharedRecord {
  /** What the user changed. If a colleague changed one of those fields too, it throws and shows both versions. */
  changesOver<Edited extends Texts>(latest: object, edited: Edited, form: HTMLFormElement): Partial<Edited>;
  conflicts: ComponentChildren;
  /** The words on the form's button. */
  submit: string;
}

/** For a form whose text controls are named after the fields of a record that colleagues can change too. */
export function useSharedRecord(what: string, opened: object | undefined): SharedRecord {
  const [base, setBase] = useState(opened as Texts);
  const [open, setOpen] = useState<Conflict[]>([]);

  function conflictIn(control: HTMLInputElement | HTMLTextAreaElement, theirs: string): Conflict {
    const label = control.labels?.[0]?.textContent ?? control.name;
    function onChoose(text: string): void {
      control.value = text;
      setOpen((all) => all.filter((each) => each.label !== label));
    }
    return { label, mine: control.value, theirs, isProse: control instanceof HTMLTextAreaElement, onChoose };
  }

  return {
    changesOver<Edited extends Texts>(latest: object, edited: Edited, form: HTMLFormElement) {
      const stored = latest as Texts;
      const changes = changesFrom<Texts>(base, edited);
      const names = Object.keys(changes).filter((name) => ![base[name], edited[name]].includes(stored[name]));
      if (names.length === 0) return changes as Partial<Edited>;
      setBase({ ...base, ...Object.fromEntries(names.map((name) => [name, stored[name]])) });
      setOpen(
        names.map((name) =>
          conflictIn(form.elements.namedItem(name) as HTMLInputElement, stored[name] ?? ''),
        ),
      );
      throw new Error('Choose a version, then save again.');
    },
    conflicts: open.length > 0 && <Conflicts what={what} conflicts={open} />,
    submit: open.length > 0 ? REPLACE_THEIRS : 'Save',
  };
}
