import { Trash2, Undo2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { api } from '../../../data/client.ts';
import { useLoad } from '../../../data/load.ts';
import { useCanEdit, usePentest } from '../../../data/session.ts';
import { engagementHref, findingHref } from '../../../navigation/links.ts';
import { ActionButton } from '../../../ui/button.tsx';
import { Empty, Loaded, Notice } from '../../../ui/feedback.tsx';
import { Page } from '../../../ui/layout.tsx';
import { List } from '../../../ui/list.tsx';
import { Time, Word } from '../../../ui/status.tsx';
import { Author } from '../author.tsx';
import { History } from './history.tsx';

function BringBack({ finding_id }: { finding_id: number }): JSX.Element {
  return (
    <ActionButton icon={Undo2} action={() => api.call('POST /findings/{finding_id}/restore', { finding_id })}>
      Bring back
    </ActionButton>
  );
}

function useParent(): { label: string; href: string } {
  return { label: 'Findings', href: engagementHref(usePentest().id, 'findings') };
}

export function DeletedFindings(): JSX.Element {
  const pentest_id = usePentest().id;
  const canEdit = useCanEdit();
  return (
    <Page title="Deleted" parent={useParent()}>
      <List
        label="Deleted findings"
        load={(query) =>
          api.call('GET /pentests/{pentest_id}/findings', {
            pentest_id,
            query: { sort: '-updated_at', ...query, deleted: true },
          })
        }
        filters={[{ name: 'q', label: 'Search deleted findings' }]}
        columns={[
          { title: 'Ref', sort: 'ref', kind: 'minor', cell: ({ ref }) => <span class="muted">{ref}</span> },
          {
            title: 'Severity',
            sort: 'severity',
            kind: 'minor',
            cell: ({ severity }) => <Word value={severity} />,
          },
          {
            title: 'Title',
            sort: 'title',
            kind: 'main',
            cell: ({ id, title }) => (
              <a class="row-link finding-title" href={findingHref(pentest_id, id)}>
                {title}
              </a>
            ),
          },
          {
            title: 'How',
            cell: ({ merged_into }) =>
              merged_into ? <a href={findingHref(pentest_id, merged_into)}>Merged</a> : 'Deleted',
          },
          {
            title: 'By',
            kind: 'minor',
            cell: (finding) => <Author username={finding.updated_by} key_name={finding.updated_by_key} />,
          },
          { title: 'When', kind: 'minor', cell: ({ deleted_at }) => deleted_at && <Time at={deleted_at} /> },
          canEdit && { title: 'Actions', kind: 'actions', cell: ({ id }) => <BringBack finding_id={id} /> },
        ]}
        empty={
          <Empty icon={Trash2} title="Nothing is deleted">
            A deleted or merged finding can be brought back from here, until the engagement is destroyed.
          </Empty>
        }
      />
    </Page>
  );
}

/** The page of a finding that was not found. Only a deleted one has a history. */
export function DeletedFinding({ findingId: finding_id }: { findingId: number }): JSX.Element {
  const canEdit = useCanEdit();
  const load = useLoad(
    () => api.call('GET /findings/{finding_id}/revisions', { finding_id, query: { page_size: 1 } }),
    [finding_id],
  );
  return (
    <Page title={load.data?.items[0]?.version.title ?? 'Finding'} parent={useParent()}>
      <Loaded load={load}>
        {() => (
          <div class="stack record-width">
            <Notice tone="warn">
              <span class="grow">This finding has been deleted or merged.</span>
              {canEdit && <BringBack finding_id={finding_id} />}
            </Notice>
            <History findingId={finding_id} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}
