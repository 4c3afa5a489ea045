import './imports.css';
import { Download, Import } from 'lucide-preact';
import type { JSX } from 'preact';
import { api } from '../../data/api.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { saveDownload } from '../../data/transfer.ts';
import { ActionButton } from '../../ui/button.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { formatBytes } from '../../ui/format.ts';
import { Page } from '../../ui/layout.tsx';
import { List } from '../../ui/list.tsx';
import { Badge, Time } from '../../ui/status.tsx';
import { Uploads } from './uploads.tsx';

export default function Imports(): JSX.Element {
  const pentest_id = usePentest().id;
  const download = (import_id: number): Promise<void> =>
    saveDownload(
      api.send('GET /pentests/{pentest_id}/imports/{import_id}/download', { pentest_id, import_id }),
    );
  return (
    <Page title="Imports">
      {useCanEdit() && <Uploads />}
      <List
        label="Imported reports"
        load={(query) => api.call('GET /pentests/{pentest_id}/imports', { pentest_id, query })}
        filters={[{ name: 'q', label: 'Search imports' }]}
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
            cell: ({ name }) => name ?? <span class="muted">Unnamed</span>,
          },
          { title: 'Format', sort: 'format', cell: ({ format }) => <Badge>{format}</Badge> },
          { title: 'Size', kind: 'minor', sort: 'size', cell: ({ size }) => formatBytes(size) },
          { title: 'By', kind: 'minor', cell: ({ created_by }) => created_by },
          { title: 'Imported', sort: 'created_at', cell: ({ created_at }) => <Time at={created_at} /> },
          {
            title: 'Original',
            kind: 'actions',
            cell: ({ id, name }) => (
              <ActionButton
                kind="quiet"
                icon={Download}
                label={`Download ${name ?? 'the report'}`}
                action={() => download(id)}
              />
            ),
          },
        ]}
      />
    </Page>
  );
}
