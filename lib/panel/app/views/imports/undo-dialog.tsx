import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { UndoResult } from '../../../../tracker/imports/schemas.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { usePentest } from '../../data/session.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Form } from '../../ui/form.tsx';
import { UndoSummary } from './undo-summary.tsx';

export interface Undoable {
  import_id: number;
  name: string;
}

interface Props extends Undoable {
  onUndone?(): void;
  onClose(): void;
}

function Outcome({ result, onClose }: { result: UndoResult; onClose(): void }): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => element.current?.querySelector('button')?.focus(), []);
  return (
    <div ref={element} class="form">
      <div class="form" role="status">
        <UndoSummary result={result} isDone />
      </div>
      <div class="row form-actions">
        <Button kind="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </div>
  );
}

/** Shows the dry run, and then the result. Render it outside the import's row, which the undo removes. */
export function UndoDialog({ import_id, name, onUndone, onClose }: Props): JSX.Element {
  const pentest_id = usePentest().id;
  const request = (dry_run?: true): Promise<UndoResult> =>
    api.call('DELETE /pentests/{pentest_id}/imports/{import_id}', {
      pentest_id,
      import_id,
      query: { dry_run },
    });
  const preview = useLoad(() => request(true), [import_id], { once: true });
  const [result, setResult] = useState<UndoResult | undefined>(undefined);
  async function undo(): Promise<void> {
    setResult(await request());
    onUndone?.();
  }
  function finish(): void {
    onClose();
    // The button that opened the dialog was removed with the import's row.
    setTimeout(() => document.querySelector('main')?.focus({ preventScroll: true }));
  }
  return (
    <Dialog wide title={result ? `Undid ${name}` : `Undo ${name}?`} onClose={result ? finish : onClose}>
      {result ? (
        <Outcome result={result} onClose={finish} />
      ) : (
        <Loaded load={preview}>
          {(expected) => (
            <Form
              submit="Undo import"
              danger
              onSubmit={undo}
              extra={<Button onClick={onClose}>Cancel</Button>}
            >
              <UndoSummary result={expected} isDone={false} />
            </Form>
          )}
        </Loaded>
      )}
    </Dialog>
  );
}
