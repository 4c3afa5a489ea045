import { Printer, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Destruction } from '../../../../tracker/destruction/schemas.ts';
import { labelledCounts, recordFacts, scrubState } from '../../../../tracker/destruction/wording.ts';
import { api, serverUrl } from '../../data/client.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog, DialogButton } from '../../ui/dialog.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { Facts, Page } from '../../ui/layout.tsx';
import { List } from '../../ui/list.tsx';
import { Time } from '../../ui/status.tsx';

const POLL_MS = 2000;

function RecordDialog({ record, onClose }: { record: Destruction; onClose(): void }): JSX.Element {
  return (
    <Dialog title="Record of destruction" wide onClose={onClose}>
      <Facts facts={[...recordFacts(record), ...labelledCounts(record.counts)]} />
      <h3>What is left</h3>
      <ul>
        {record.left.map((sentence) => (
          <li key={sentence}>{sentence}</li>
        ))}
      </ul>
      <div class="row form-actions">
        <Button icon={Printer} href={`${serverUrl}/api/v1/destructions/record.html?id=${record.id}`}>
          Download to print
        </Button>
      </div>
    </Dialog>
  );
}

export default function Destructions(): JSX.Element {
  return (
    <Page title="Destructions">
      <List
        label="Records of destruction"
        load={(query) => api.call('GET /destructions', { query })}
        pollMs={({ items }) => items.some(({ finished_at }) => !finished_at) && POLL_MS}
        columns={[
          { title: 'When', cell: ({ destroyed_at }) => <Time at={destroyed_at} /> },
          {
            title: 'What',
            kind: 'main',
            cell: ({ kind, code }) => (kind === 'organization' ? `The organization ${code}` : code),
          },
          { title: 'By', kind: 'minor', cell: ({ destroyed_by }) => destroyed_by },
          { title: 'Scrub', cell: (record) => (record.finished_at ? 'Finished' : scrubState(record)) },
          {
            title: 'Record',
            kind: 'actions',
            cell: (record) => (
              <DialogButton kind="quiet" dialog={(close) => <RecordDialog record={record} onClose={close} />}>
                Record
              </DialogButton>
            ),
          },
        ]}
        empty={
          <Empty icon={Trash2} title="No records">
            Admins find a record of each destroyed engagement here, to print for the client.
          </Empty>
        }
      />
    </Page>
  );
}
