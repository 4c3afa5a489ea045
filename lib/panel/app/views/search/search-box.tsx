import './search.css';
import type { ComponentChildren, JSX, RefObject } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { Dialog } from '../../ui/dialog.tsx';

/** What has been typed, which may be ahead of the results. */
export interface Typing {
  text: string;
  /** Presses of the down arrow, less those of the up arrow. */
  steps: number;
  isEntered: boolean;
  input: RefObject<HTMLInputElement | null>;
}

interface SearchBoxProps {
  title: string;
  onClose(): void;
  children(typing: Typing): ComponentChildren;
}

export function SearchBox({ title, onClose, children }: SearchBoxProps): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const [keys, setKeys] = useState({ text: '', steps: 0, isEntered: false });
  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || event.isComposing) return;
    event.preventDefault();
    // The Enter that opened the box may still be held down.
    if (step === 0 && event.repeat) return;
    setKeys((last) => ({ ...last, steps: last.steps + step, isEntered: step === 0 }));
  }
  return (
    <Dialog title={title} wide onClose={onClose}>
      <input
        ref={input}
        class="search-input"
        role="combobox"
        aria-label={title}
        aria-expanded="true"
        aria-controls="search-results"
        placeholder="An address, a name, a service, a finding…"
        autocomplete="off"
        spellcheck={false}
        maxLength={500}
        onKeyDown={onKeyDown}
        onInput={({ currentTarget }) =>
          setKeys({ text: currentTarget.value.trim(), steps: 0, isEntered: false })
        }
      />
      {children({ ...keys, input })}
    </Dialog>
  );
}
