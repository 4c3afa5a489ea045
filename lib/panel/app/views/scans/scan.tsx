import { CircleStop } from 'lucide-preact';
import type { JSX } from 'preact';
import { labelOf } from '../../../../formats/text/words.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { navigate } from '../../navigation/location.ts';
import type { ViewProps } from '../../navigation/routes.ts';
import { DeleteButton } from '../../ui/dialog.tsx';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { formatCount, plural } from '../../ui/format.ts';
import { Facts, Page } from '../../ui/layout.tsx';
import { Time, Word } from '../../ui/status.tsx';
import { isUnfinished, POLL_MS, Progress } from './progress.tsx';
import { Tasks } from './tasks.tsx';

export default function ScanPage({ params }: ViewProps): JSX.Element {
  const ids = { pentest_id: usePentest().id, scan_id: Number(params.scan) };
  const canEdit = useCanEdit();
  const load = useLoad(() => api.call('GET /pentests/{pentest_id}/scans/{scan_id}', ids), [ids], {
    // A scan of thousands of targets is a large reply, so it is asked for less often.
    pollMs: (scan) => isUnfinished(scan) && POLL_MS + scan.tasks.length,
  });
  const scan = load.data;
  const listHref = engagementHref(ids.pentest_id, 'scans');

  async function remove(): Promise<void> {
    await api.call('DELETE /pentests/{pentest_id}/scans/{scan_id}', ids);
    navigate(listHref, { replace: true });
  }
  const action =
    scan && isUnfinished(scan) ? (
      <DeleteButton
        key="cancel"
        icon={CircleStop}
        verb="Stop"
        what="this scan"
        consequence="All of its targets are cancelled. What it has found stays."
        action={() => api.call('POST /pentests/{pentest_id}/scans/{scan_id}/cancel', ids)}
      >
        Cancel scan
      </DeleteButton>
    ) : (
      <DeleteButton
        key="delete"
        what="this scan"
        consequence="Its raw output goes too. What it found stays, until you undo it under Imports."
        action={remove}
      >
        Delete
      </DeleteButton>
    );

  return (
    <Page
      title={scan ? `${scan.tool} ${scan.profile} #${scan.id}` : 'Scan'}
      parent={{ label: 'Scans', href: listHref }}
      badges={scan && <Word value={scan.status} />}
      actions={scan && canEdit && action}
    >
      <Loaded load={load}>
        {(shown) => (
          <>
            {shown.waiting && <Notice tone="warn">{shown.waiting}</Notice>}
            <Facts
              facts={[
                [
                  'Progress',
                  <Progress key="progress" share={shown.progress.percent / 100} label="Progress of the scan">
                    {`${formatCount(shown.progress.done)} of ${plural(shown.progress.total, 'target')} completed`}
                  </Progress>,
                ],
                ['By', shown.created_by],
                ['Launched', <Time key="launched" at={shown.created_at} />],
                ['Finished', shown.finished_at && <Time key="finished" at={shown.finished_at} />],
                ...Object.entries(shown.options).map(([name, value]): [string, string] => [
                  labelOf(name),
                  String(value),
                ]),
              ]}
            />
            <Tasks scan={shown} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
