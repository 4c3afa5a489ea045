import { Library } from 'lucide-preact';
import type { JSX } from 'preact';
import { severities } from '../../../../tracker/findings/severity.ts';
import { api } from '../../data/client.ts';
import { useCanEditShared } from '../../data/session.ts';
import { Empty } from '../../ui/feedback.tsx';
import { List } from '../../ui/list.tsx';
import { Time, Word } from '../../ui/status.tsx';
import { customFilter } from '../fields/filter.tsx';

export function WriteUpList({ hrefFor }: { hrefFor(id: number): string }): JSX.Element {
  const canSave = useCanEditShared();
  return (
    <List
      label="Write-ups"
      load={(query) => api.call('GET /library', { query })}
      filters={[
        { name: 'q', label: 'Search the library' },
        { name: 'severity', label: 'Severity', choices: severities },
        customFilter('finding'),
      ]}
      columns={[
        {
          title: 'Title',
          sort: 'title',
          kind: 'main',
          cell: ({ id, title }) => (
            <a class="row-link" href={hrefFor(id)}>
              {title}
            </a>
          ),
        },
        { title: 'Severity', sort: 'severity', cell: ({ severity }) => <Word value={severity} /> },
        { title: 'CWE', kind: 'minor', cell: ({ cwe }) => cwe },
        {
          title: 'Updated',
          sort: 'updated_at',
          kind: 'minor',
          cell: ({ updated_at }) => <Time at={updated_at} />,
        },
      ]}
      empty={
        <Empty icon={Library} title="No write-ups yet">
          {canSave
            ? 'Choose “Save to library” on a finding to use its text again.'
            : 'Write-ups that your colleagues save appear here.'}
        </Empty>
      }
    />
  );
}
