import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { Button } from './button.tsx';
import { Notice } from './feedback.tsx';
import { CodeBlock } from './layout.tsx';

export const REPLACE_THEIRS = 'Replace their version';

/** A field that both the user and a colleague have changed. */
export interface Conflict {
  label: string;
  mine: string;
  theirs: string;
  /** Offers "Keep both", which suits paragraphs but not titles. */
  isProse: boolean;
  /** Shown in place of an empty value. */
  blank?: string;
  onChoose(text: string): void;
}

function TwoVersions({ label, mine, theirs, isProse, blank = '(empty)', onChoose }: Conflict): JSX.Element {
  function choose(text: string): void {
    // The pressed button is about to be removed, which would lose the keyboard's focus.
    document.activeElement?.closest('form')?.querySelector<HTMLElement>('[type=submit]')?.focus();
    onChoose(text);
  }
  return (
    <section class="stack" aria-label={`Two versions of ${label}`}>
      <div class="row">
        <h3 class="grow">{label}</h3>
        <Button onClick={() => choose(mine)}>Keep yours</Button>
        <Button onClick={() => choose(theirs)}>Take theirs</Button>
        {isProse && mine && theirs && (
          <Button onClick={() => choose(`${mine}\n\n${theirs}`)}>Keep both</Button>
        )}
      </div>
      <div class="columns">
        <div class="field">
          <small>Yours</small>
          <CodeBlock>{mine || blank}</CodeBlock>
        </div>
        <div class="field">
          <small>Theirs</small>
          <CodeBlock>{theirs || blank}</CodeBlock>
        </div>
      </div>
    </section>
  );
}

interface Props {
  /** Such as "this finding". */
  what: string;
  conflicts: Conflict[];
  /** Added to the notice. */
  children?: ComponentChildren;
}

/** Shows both versions of each field in a form, for the user to choose between. */
export function Conflicts({ what, conflicts, children }: Props): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  // Scrolls without taking the focus, because this can appear while the user types.
  useEffect(() => void element.current?.scrollIntoView(), []);
  return (
    <div ref={element} class="stack">
      <Notice tone="bad">
        Someone changed {what} while you were editing. Your text is not saved yet. {children}
      </Notice>
      {conflicts.map((conflict) => (
        <TwoVersions key={conflict.label} {...conflict} />
      ))}
    </div>
  );
}
