import { Briefcase, Plus, Upload } from 'lucide-preact';
import type { JSX } from 'preact';
import { pentestStatuses } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/client.ts';
import { useCanEditShared, useHasFullAccess, useHasRole } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { DialogButton } from '../../ui/dialog.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { formatDate } from '../../ui/format.ts';
import { Page } from '../../ui/layout.tsx';
import { List } from '../../ui/list.tsx';
import { Badge, Word } from '../../ui/status.tsx';
import { customFilter } from '../fields/filter.tsx';
import { ImportDialog } from './archive.tsx';
import { DetailsDialog } from './details-dialog.tsx';

export default function Engagements(): JSX.Element {
  const create = useCanEditShared() && (
    <DialogButton kind="primary" icon={Plus} dialog={(close) => <DetailsDialog onClose={close} />}>
      New engagement
    </DialogButton>
  );
  const empty = useHasFullAccess() ? (
    <Empty icon={Briefcase} title="No engagements yet">
      An engagement holds one test: its scope, assets, scans and findings.
    </Empty>
  ) : (
    <Empty icon={Briefcase} title="Nothing is assigned to you yet">
      An engagement appears here once an admin makes you one of its members.
    </Empty>
  );
  const load = useHasRole('admin') && (
    <DialogButton icon={Upload} dialog={(close) => <ImportDialog onClose={close} />}>
      Import engagement
    </DialogButton>
  );
  return (
    <Page
      title="Engagements"
      actions={
        <>
          {load}
          {create}
        </>
      }
    >
      <List
        label="Engagements"
        load={(query) => api.call('GET /pentests', { query })}
        filters={[
          { name: 'q', label: 'Search engagements' },
          { name: 'status', label: 'Status', choices: pentestStatuses },
          customFilter('engagement'),
        ]}
        columns={[
          {
            title: 'Name',
            sort: 'name',
            kind: 'main',
            cell: ({ id, name, restricted }) => (
              <>
                <a class="row-link" href={engagementHref(id)}>
                  {name}
                </a>{' '}
                {restricted && <Badge>Restricted</Badge>}
              </>
            ),
          },
          { title: 'Code', sort: 'code', kind: 'minor', cell: ({ code }) => <code>{code}</code> },
          { title: 'Client', kind: 'minor', cell: ({ client }) => client },
          { title: 'Status', cell: ({ status }) => <Word value={status} /> },
          { title: 'Starts', kind: 'minor', cell: ({ starts_on }) => starts_on && formatDate(starts_on) },
          { title: 'Ends', kind: 'minor', cell: ({ ends_on }) => ends_on && formatDate(ends_on) },
        ]}
        empty={empty}
      />
    </Page>
  );
}
