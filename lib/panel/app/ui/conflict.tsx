import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { Button } from './button.tsx';
import { Notice } from './feedback.tsx';
import { CodeBlock } from './layout.tsx';

export const REPLACE_THEIRS = 'Replace their version';

/** Goes above the button of a form whose text a colleague has changed. */
export function Overtaken({ what, children }: { what: string; children: ComponentChildren }): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  // The focus stays, because this can appear while someone types.
  useEffect(() => void element.current?.scrollIntoView(), []);
  return (
    <div ref={element} class="stack">
      <Notice tone="bad">Someone changed {what} while you were editing. Your text is not saved yet.</Notice>
      {children}
    </div>
  );
}

interface Props {
  label: string;
  mine: string;
  theirs: string;
  /** Two titles cannot be joined as two paragraphs can. */
  isProse: boolean;
  blank?: string;
  onChoose(text: string): void;
}

export function TwoVersions({
  label,
  mine,
  theirs,
  isProse,
  blank = '(empty)',
  onChoose,
}: Props): JSX.Element {
  function choose(text: string): void {
    // The pressed button is about to go.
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
