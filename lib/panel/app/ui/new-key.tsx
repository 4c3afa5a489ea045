import type { ComponentChildren, JSX } from 'preact';
import type { Question } from '../data/interruptions.ts';
import { Button, CopyButton } from './button.tsx';
import { Dialog } from './dialog.tsx';
import { Notice } from './feedback.tsx';
import { CodeBlock } from './layout.tsx';

interface Props {
  title: string;
  secret: string;
  /** What the secret is called. */
  noun?: string;
  onClose(): void;
  /** Shown beside Done. */
  extra?: ComponentChildren;
  children?: ComponentChildren;
}

/** Shows a key that the server gives only once. Escape and the X ask first, and Done does not. */
export function NewKeyDialog({ title, secret, noun = 'key', onClose, extra, children }: Props): JSX.Element {
  const question: Question = {
    title: `Close the ${noun}? It is not shown again.`,
    keep: `Back to the ${noun}`,
    discard: 'Close anyway',
  };
  return (
    <Dialog title={title} wide unsaved question={question} onClose={onClose}>
      <Notice tone="warn">Copy the {noun} now. It is not shown again.</Notice>
      <div class="row">
        <div class="grow" data-unsaved>
          <CodeBlock>{secret}</CodeBlock>
        </div>
        <CopyButton text={secret}>{`Copy ${noun}`}</CopyButton>
      </div>
      {children}
      <div class="row form-actions">
        {extra}
        <Button kind="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
