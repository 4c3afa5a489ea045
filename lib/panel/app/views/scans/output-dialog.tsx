import { Download } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Task } from '../../../../tracker/scans/schemas.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { usePentest } from '../../data/session.ts';
import { saveDownload } from '../../data/transfer.ts';
import { ActionButton } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { formatBytes } from '../../ui/format.ts';
import { CodeBlock } from '../../ui/layout.tsx';

const SHOWN_BYTES = 256 * 1024;

export function OutputDialog({ task, onClose }: { task: Task; onClose(): void }): JSX.Element {
  const ids = { pentest_id: usePentest().id, scan_id: task.scan_id, task_id: task.id };
  const size = task.output_size ?? 0;
  const request = (): Promise<Response> =>
    api.send('GET /pentests/{pentest_id}/scans/{scan_id}/tasks/{task_id}/output', ids);
  const output = useLoad(
    async () => (size ? (await (await request()).blob()).slice(0, SHOWN_BYTES).text() : ''),
    [size],
    { once: true },
  );
  return (
    <Dialog title={`Output for ${task.target}`} wide onClose={onClose}>
      <CodeBlock>{task.commands.map((command) => `$ ${command}`).join('\n')}</CodeBlock>
      <Loaded load={output}>
        {(text) =>
          text ? (
            <CodeBlock>{text}</CodeBlock>
          ) : (
            <p class="muted">
              {task.finished_at
                ? 'The tool wrote nothing, or its import was undone.'
                : 'The output shows when the first piece has ended.'}
            </p>
          )
        }
      </Loaded>
      {size > 0 && (
        <div class="row">
          <span class="muted grow">
            {size > SHOWN_BYTES && `The first ${formatBytes(SHOWN_BYTES)} of `}
            {formatBytes(size)}
          </span>
          <ActionButton icon={Download} action={() => saveDownload(request())}>
            Download
          </ActionButton>
        </div>
      )}
    </Dialog>
  );
}
