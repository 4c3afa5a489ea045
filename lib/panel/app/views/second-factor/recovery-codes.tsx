import { Download } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Question } from '../../data/interruptions.ts';
import { saveFile } from '../../data/transfer.ts';
import { Button, CopyButton } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { CodeBlock } from '../../ui/layout.tsx';

export const CLOSING_CODES: Question = {
  title: 'Close the recovery codes? They are not shown again.',
  keep: 'Back to the codes',
  discard: 'Close anyway',
};

export function RecoveryCodes({ codes, onDone }: { codes: string[]; onDone(): void }): JSX.Element {
  const text = codes.join('\n');
  return (
    <>
      <Notice tone="warn">
        Keep these recovery codes apart from your device. Each signs you in once without it. They are not
        shown again.
      </Notice>
      <div data-unsaved>
        <CodeBlock>{text}</CodeBlock>
      </div>
      <div class="row form-actions">
        <CopyButton text={text} />
        <Button icon={Download} onClick={() => saveFile('parapet-recovery-codes.txt', `${text}\n`)}>
          Download
        </Button>
        <Button kind="primary" onClick={onDone}>
          Done
        </Button>
      </div>
    </>
  );
}
