import { Network } from 'lucide-preact';
import type { JSX } from 'preact';
import { labelOf } from '../../../../formats/text/words.ts';
import type { RangeFunnel } from '../../../../tracker/coverage/schemas.ts';
import { stages } from '../../../../tracker/vocabularies.ts';
import { api } from '../../data/client.ts';
import { usePentest } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { Button } from '../../ui/button.tsx';
import { Empty } from '../../ui/feedback.tsx';
import { formatCount } from '../../ui/format.ts';
import { List } from '../../ui/list.tsx';
import { LaunchButton } from './launch-dialog.tsx';
import { Progress } from './progress.tsx';

export function Coverage(): JSX.Element {
  const pentest_id = usePentest().id;
  return (
    <List<RangeFunnel>
      label="Coverage by range"
      load={(query) => api.call('GET /pentests/{pentest_id}/scan-coverage/by-range', { pentest_id, query })}
      empty={
        <Empty
          icon={Network}
          title="No range is declared"
          action={<Button href={engagementHref(pentest_id, 'scope')}>Open the scope</Button>}
        >
          Each declared range shows here with how far scanning has got.
        </Empty>
      }
      columns={[
        {
          title: 'Range',
          kind: 'main',
          cell: ({ cidr, label }) => (
            <>
              <span class="mono">{cidr}</span> <span class="muted">{label}</span>
            </>
          ),
        },
        { title: 'In scope', kind: 'minor', cell: ({ in_scope }) => formatCount(in_scope) },
        { title: 'Alive', kind: 'minor', cell: ({ alive }) => formatCount(alive) },
        ...stages.map((stage) => ({
          title: labelOf(stage),
          cell: (range: RangeFunnel) => (
            <Progress
              share={Number(range[stage]) / Number(range.in_scope)}
              label={`${labelOf(stage)} in ${range.cidr}`}
            >
              {formatCount(range[stage])}
            </Progress>
          ),
        })),
        {
          title: 'Scan',
          kind: 'actions',
          cell: (range) => Number(range.in_scope) > 0 && <LaunchButton range={range} />,
        },
      ]}
    />
  );
}
