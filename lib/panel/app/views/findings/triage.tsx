import { CheckCheck } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useLayoutEffect } from 'preact/hooks';
import { labelOf } from '../../../../text/words.ts';
import { useAction } from '../../data/action.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { engagementHref, findingHref } from '../../navigation/links.ts';
import { setQuery, usePlace } from '../../navigation/location.ts';
import { Button } from '../../ui/button.tsx';
import { Empty, Failure } from '../../ui/feedback.tsx';
import { plural } from '../../ui/format.ts';
import { Page } from '../../ui/layout.tsx';
import { Badge } from '../../ui/status.tsx';
import { useStoredEvidence } from './evidence-store.ts';
import { selectionIn, worstFirst } from './filters.ts';
import { Reading } from './reading.tsx';
import { useTriageQueue } from './triage-queue.ts';
import type { Finding } from './versions.ts';

interface Command {
  key: string;
  label: string;
  work(): Promise<void>;
}

function Shown({ finding }: { finding: Finding }): JSX.Element {
  return <Reading finding={finding} store={useStoredEvidence(finding.id)} takesEvidence={false} />;
}

export default function Triage(): JSX.Element {
  const pentestId = usePentest().id;
  const canEdit = useCanEdit();
  const { query } = usePlace();
  const { position, steps, open, decide, skip, undo } = useTriageQueue(pentestId, selectionIn(query));
  const { run, busy, error } = useAction();
  const finding = position?.shown?.finding;
  const parent = { label: 'Findings', href: engagementHref(pentestId, 'findings') };

  const start = (): unknown => run(() => open(Number(query.finding) || undefined));
  useEffect(() => void start(), []);
  useEffect(() => {
    if (position) setQuery({ finding: finding?.id });
    scrollTo(0, 0);
  }, [finding?.id]);

  const verdicts: Command[] = [
    { key: 'a', label: 'Accept', work: () => decide({ status: 'open' }) },
    { key: 'f', label: 'False positive', work: () => decide({ status: 'false_positive' }) },
  ];
  const ratings = worstFirst.map((severity, index) => ({
    key: String(index + 1),
    label: labelOf(severity),
    work: () => decide({ severity }),
  }));
  const mayDecide = canEdit && finding;
  const moves: Command[] = [
    ...(mayDecide ? verdicts : []),
    ...(finding ? [{ key: 's', label: 'Skip', work: skip }] : []),
    ...(steps.length > 0 ? [{ key: 'u', label: 'Undo', work: undo }] : []),
  ];
  // A key pressed before the next draft is on screen must not decide it unseen.
  const perform = ({ work }: Command): unknown => busy || run(work);

  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent): void {
      if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
      if ((event.target as Element).closest('input, textarea, select, dialog')) return;
      const command = [...moves, ...(mayDecide ? ratings : [])].find(
        ({ key }) => key === event.key.toLowerCase(),
      );
      if (command) perform(command);
    }
    document.addEventListener('keydown', onKey);
    return () => document.removeEventListener('keydown', onKey);
  });

  const button = (command: Command): JSX.Element => (
    <Button key={command.key} busy={busy} onClick={() => perform(command)}>
      {command.label} <kbd>{command.key.toUpperCase()}</kbd>
    </Button>
  );
  return (
    <Page
      title="Triage"
      parent={parent}
      badges={position && <Badge>{plural(position.drafts, 'draft')} left</Badge>}
      actions={
        <>
          <output class="muted">{steps.at(-1)?.summary}</output>
          {finding && <Button href={findingHref(pentestId, finding.id)}>Open {finding.ref}</Button>}
        </>
      }
    >
      {moves.length > 0 && (
        <div class="row finding-commands">
          <div class="row">{moves.map(button)}</div>
          {mayDecide && <div class="row">{ratings.map(button)}</div>}
        </div>
      )}
      <Failure error={error} retry={position ? undefined : () => run(() => open())} />
      {finding && <Shown key={finding.id} finding={finding} />}
      {position && !finding && (
        <Empty
          icon={CheckCheck}
          title={position.drafts ? 'Only skipped drafts are left' : 'No drafts to triage'}
          action={<Button href={parent.href}>All findings</Button>}
        >
          Imported findings wait here as drafts until someone accepts them.
        </Empty>
      )}
    </Page>
  );
}
