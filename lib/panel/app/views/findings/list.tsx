import { Download, Inbox, Plus, ShieldAlert, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { saveDownload } from '../../data/transfer.ts';
import { engagementHref, findingHref } from '../../navigation/links.ts';
import { useLocation } from '../../navigation/location.ts';
import { ActionButton, Button } from '../../ui/button.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { plural } from '../../ui/format.ts';
import { Page } from '../../ui/layout.tsx';
import { List } from '../../ui/list.tsx';
import { SelectBox } from '../../ui/select-box.tsx';
import { useSelection } from '../../ui/selection.ts';
import { Badge, Time, Word } from '../../ui/status.tsx';
import { customFilter } from '../fields/filter.tsx';
import { BulkBar } from './bulk.tsx';
import { FILTERS, filtersIn, RETEST_FILTER } from './filters.ts';
import { DeletedFindings } from './history/deleted.tsx';
import { RetestResult } from './retest-result.tsx';
import { type Finding, listedVersion } from './versions.ts';
import './findings.css';

function Title({ finding }: { finding: Finding }): JSX.Element {
  const { id, pentest_id, title, status, waiting, proposals } = finding;
  return (
    <div class="row finding-cell">
      <a class="row-link finding-title" href={findingHref(pentest_id, id)}>
        {title}
      </a>
      {status !== 'draft' && waiting > 0 && (
        <Badge tone="warn">{plural(waiting, 'place waits', 'places wait')}</Badge>
      )}
      {proposals > 0 && <Badge tone="accent">{plural(proposals, 'proposal')}</Badge>}
    </div>
  );
}

function LiveFindings(): JSX.Element {
  const pentest_id = usePentest().id;
  const isRetest = usePentest().retest_of !== null;
  const canEdit = useCanEdit();
  const filters = filtersIn(useLocation().query);
  const [shown, setShown] = useState<Finding[]>([]);
  const selection = useSelection(shown, listedVersion);
  const drafts = useLoad(
    () =>
      api.call('GET /pentests/{pentest_id}/findings', {
        pentest_id,
        query: { ...filters, status: 'draft', page_size: 1 },
      }),
    [filters],
  ).data?.total;
  const exportList = (): Promise<void> =>
    saveDownload(api.send('GET /pentests/{pentest_id}/findings.xlsx', { pentest_id, query: filters }));
  const actions = (
    <>
      <Button kind="quiet" icon={Trash2} href={engagementHref(pentest_id, 'findings', { deleted: 'true' })}>
        Deleted
      </Button>
      {canEdit && !!drafts && (
        <Button icon={Inbox} href={engagementHref(pentest_id, 'triage', filters)}>
          Triage {plural(drafts, 'draft')}
        </Button>
      )}
      <ActionButton icon={Download} action={exportList}>
        Export to Excel
      </ActionButton>
      {canEdit && (
        <Button kind="primary" icon={Plus} href={engagementHref(pentest_id, 'findings/new')}>
          New finding
        </Button>
      )}
    </>
  );
  return (
    <Page title="Findings" actions={actions}>
      <div class="finding-list">
        <List
          label="Findings"
          load={(query) => api.call('GET /pentests/{pentest_id}/findings', { pentest_id, query })}
          filters={[...FILTERS, ...(isRetest ? [RETEST_FILTER] : []), customFilter('finding')]}
          onItems={setShown}
          columns={[
            canEdit && {
              title: 'Select',
              heading: <SelectBox label="Select all on this page" items={shown} selection={selection} />,
              cell: (finding) => (
                <SelectBox label={`Select ${finding.ref}`} items={[finding]} selection={selection} />
              ),
            },
            { title: 'Ref', sort: 'ref', kind: 'minor', cell: ({ ref }) => <span class="muted">{ref}</span> },
            { title: 'Severity', sort: 'severity', cell: ({ severity }) => <Word value={severity} /> },
            {
              title: 'Title',
              sort: 'title',
              kind: 'main',
              cell: (finding) => <Title finding={finding} />,
            },
            {
              title: 'Asset',
              sort: 'affected_asset',
              kind: 'minor',
              cell: ({ affected_asset }) => (
                <div class="clipped finding-asset" title={affected_asset ?? ''}>
                  {affected_asset}
                </div>
              ),
            },
            {
              title: 'CVSS',
              sort: 'cvss_score',
              kind: 'minor',
              cell: ({ cvss_score, cvss_version }) => (
                <>
                  {cvss_score?.toFixed(1)}
                  {cvss_version && <small>&nbsp;v{cvss_version}</small>}
                </>
              ),
            },
            { title: 'Status', sort: 'status', cell: ({ status }) => <Word value={status} /> },
            {
              title: 'Review',
              kind: 'minor',
              cell: ({ review }) =>
                review === 'writing' ? <span class="muted">Writing</span> : <Word value={review} />,
            },
            isRetest && {
              title: 'Result',
              kind: 'minor',
              cell: (finding) => <RetestResult finding={finding} />,
            },
            !isRetest && {
              title: 'Updated',
              sort: 'updated_at',
              kind: 'minor',
              cell: ({ updated_at }) => <Time at={updated_at} />,
            },
          ]}
          empty={
            <Empty icon={ShieldAlert} title="No findings yet">
              Findings are written by hand, or arrive as drafts when a scanner’s report is imported.
            </Empty>
          }
        />
      </div>
      {canEdit && selection.items.length > 0 && <BulkBar selection={selection} />}
    </Page>
  );
}

export default function Findings(): JSX.Element {
  return useLocation().query.deleted === 'true' ? <DeletedFindings /> : <LiveFindings />;
}
