import { SkipForward, Terminal, Undo2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Scan, Task } from '../../../../tracker/scans/schemas.ts';
import { taskStatuses } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/client.ts';
import { useCanEdit } from '../../data/session.ts';
import { ActionButton, Button } from '../../ui/button.tsx';
import { DialogButton } from '../../ui/dialog.tsx';
import { List } from '../../ui/list.tsx';
import { localPage } from '../../ui/local-page.ts';
import { Badge, Word } from '../../ui/status.tsx';
import { ResultSummary } from '../imports/result.tsx';
import { type Undoable, UndoDialog } from '../imports/undo-dialog.tsx';
import { OutputDialog } from './output-dialog.tsx';
import { isUnfinished, Progress } from './progress.tsx';

function withStatus(tasks: Task[], query: { status?: string }): Task[] {
  return tasks.filter(({ status }) => status === (query.status ?? status));
}

function Outcome({
  task: { status, percent, target, error, left_out, result },
}: {
  task: Task;
}): JSX.Element {
  return (
    <>
      {status !== 'completed' && percent !== null && (
        <Progress share={percent / 100} label={`Progress of ${target}`}>{`${Math.floor(percent)}%`}</Progress>
      )}
      {error && <p class="prewrap">{error}</p>}
      {left_out.map((sentence) => (
        <p key={sentence} class="muted">
          Left out: {sentence}
        </p>
      ))}
      {result && <ResultSummary result={result} />}
    </>
  );
}

export function Tasks({ scan: { id: scan_id, pentest_id, tasks } }: { scan: Scan }): JSX.Element {
  const canEdit = useCanEdit();
  const [undoing, setUndoing] = useState<Undoable | undefined>(undefined);
  const undo = ({ import_id, target }: Task): void =>
    setUndoing(import_id ? { import_id, name: `the import for ${target}` } : undefined);
  const skip = (task_id: number): Promise<Scan> =>
    api.call('POST /pentests/{pentest_id}/scans/{scan_id}/tasks/{task_id}/skip', {
      pentest_id,
      scan_id,
      task_id,
    });
  return (
    <>
      <List<Task>
        label="Targets"
        load={async (query) => localPage(withStatus(tasks, query), query, ({ target }) => target)}
        inputs={[tasks]}
        filters={[
          { name: 'q', label: 'Search targets' },
          { name: 'status', label: 'Status', choices: taskStatuses },
        ]}
        empty={null}
        columns={[
          { title: 'Target', cell: ({ target }) => <span class="mono">{target}</span> },
          {
            title: 'Status',
            cell: ({ status, stopping }) =>
              stopping ? <Badge tone="warn">Stopping</Badge> : <Word value={status} />,
          },
          { title: 'Result', kind: 'main', cell: (task) => <Outcome task={task} /> },
          {
            title: 'Actions',
            kind: 'actions',
            cell: (task) => (
              <>
                {canEdit && isUnfinished(task) && !task.stopping && (
                  <ActionButton
                    kind="quiet"
                    icon={SkipForward}
                    label={`Skip ${task.target}`}
                    action={() => skip(task.id)}
                  />
                )}
                {canEdit && task.import_id !== null && !isUnfinished(task) && (
                  <Button
                    kind="quiet"
                    icon={Undo2}
                    label={`Undo the import for ${task.target}`}
                    onClick={() => undo(task)}
                  />
                )}
                {task.commands.length > 0 && (
                  <DialogButton
                    kind="quiet"
                    icon={Terminal}
                    label={`Output for ${task.target}`}
                    dialog={(close) => <OutputDialog task={task} onClose={close} />}
                  />
                )}
              </>
            ),
          },
        ]}
      />
      {undoing && <UndoDialog {...undoing} onClose={() => setUndoing(undefined)} />}
    </>
  );
}
