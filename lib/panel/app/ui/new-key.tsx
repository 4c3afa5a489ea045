import type { ComponentChildren, JSX } from 'preact';
import type { Question } from '../data/interruptions.ts';
import { Button, CopyButton } from './button.tsx';
import { Dialog } from './dialog.tsx';
import { Notice } from './feedback.tsx';
import { CodeBlock } from './layout.tsx';

const QUESTION: Question = {
  title: 'Close the key? It is not shown again.',
  keep: 'Back to the key',
  discard: 'Close anyway',
};

interface Props {
  title: string;
  secret: string;
  onClose(): void;
  /** Shown beside Done. */
  extra?: ComponentChildren;
  children?: ComponentChildren;
}

/** Shows a key that the server gives only once. Escape and the X ask first, and Done does not. */
export function NewKeyDialog({ title, secret, onClose, extra, children }: Props): JSX.Element {
  return (
    <Dialog title={title} wide unsaved question={QUESTION} onClose={onClose}>
      <Notice tone="warn">Copy the key now. It is not shown again.</Notice>
      <div class="row">
        <div class="grow" data-unsaved>
          <CodeBlock>{secret}</CodeBlock>
        </div>
        <CopyButton text={secret}>Copy key</CopyButton>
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
