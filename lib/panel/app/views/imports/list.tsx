import './imports.css';
import { Download, Import, Undo2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { KeptImport } from '../../../../tracker/imports/schemas.ts';
import { api } from '../../data/client.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { saveDownload } from '../../data/transfer.ts';
import { ActionButton, Button } from '../../ui/button.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { formatBytes } from '../../ui/format.ts';
import { Page } from '../../ui/layout.tsx';
import { List } from '../../ui/list.tsx';
import { Badge, Time } from '../../ui/status.tsx';
import { ResultSummary } from './result.tsx';
import { type Undoable, UndoDialog } from './undo-dialog.tsx';
import { Uploads } from './uploads.tsx';

const ORIGINS = [
  ['upload', 'Uploaded'],
  ['scan', 'From a scan'],
] as const;

function Report({ name, created, updated, occurrences, warnings }: KeptImport): JSX.Element {
  return (
    <>
      {name ?? <span class="muted">Unnamed</span>}
      <div class="import-counts">
        {created && updated ? (
          <ResultSummary
            result={{ created, updated, occurrences: occurrences ?? undefined, warnings: warnings ?? [] }}
          />
        ) : (
          'No counts were kept.'
        )}
      </div>
    </>
  );
}

export default function Imports(): JSX.Element {
  const pentest_id = usePentest().id;
  const canEdit = useCanEdit();
  const [undoing, setUndoing] = useState<Undoable | undefined>(undefined);
  const [undone, setUndone] = useState<number[]>([]);
  const download = (import_id: number): Promise<void> =>
    saveDownload(
      api.send('GET /pentests/{pentest_id}/imports/{import_id}/download', { pentest_id, import_id }),
    );
  return (
    <Page title="Imports">
      {canEdit && <Uploads undone={undone} onUndo={setUndoing} />}
      <List
        label="Imported reports"
        load={(query) => api.call('GET /pentests/{pentest_id}/imports', { pentest_id, query })}
        filters={[
          { name: 'q', label: 'Search imports' },
          { name: 'origin', label: 'Origin', choices: ORIGINS },
        ]}
        empty={
          <Empty icon={Import} title="Nothing has been imported">
            A scanner's report becomes assets, ports and draft findings. Its original is kept here.
          </Empty>
        }
        columns={[
          {
            title: 'Report',
            kind: 'main',
            sort: 'name',
            cell: (kept) => <Report {...kept} />,
          },
          { title: 'Format', kind: 'minor', sort: 'format', cell: ({ format }) => <Badge>{format}</Badge> },
          { title: 'Size', kind: 'minor', sort: 'size', cell: ({ size }) => formatBytes(size) },
          { title: 'By', kind: 'minor', cell: ({ created_by }) => created_by },
          { title: 'Imported', sort: 'created_at', cell: ({ created_at }) => <Time at={created_at} /> },
          {
            title: 'Actions',
            kind: 'actions',
            cell: ({ id, name, format }) => (
              <>
                <ActionButton
                  kind="quiet"
                  icon={Download}
                  label={`Download ${name ?? 'the report'}`}
                  action={() => download(id)}
                />
                {canEdit && (
                  <Button
                    kind="quiet"
                    icon={Undo2}
                    label={`Undo ${name ?? 'the report'}`}
                    onClick={() => setUndoing({ import_id: id, name: name ?? `this ${format} report` })}
                  />
                )}
              </>
            ),
          },
        ]}
      />
      {undoing && (
        <UndoDialog
          {...undoing}
          onUndone={() => setUndone((ids) => [...ids, undoing.import_id])}
          onClose={() => setUndoing(undefined)}
        />
      )}
    </Page>
  );
}
