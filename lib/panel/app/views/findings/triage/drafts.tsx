import { CheckCheck } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { labelOf } from '../../../../../formats/text/words.ts';
import { useAction } from '../../../data/action.ts';
import { useCanEdit, usePentest } from '../../../data/session.ts';
import { engagementHref, findingHref } from '../../../navigation/links.ts';
import { setQuery, useLocation } from '../../../navigation/location.ts';
import { Button } from '../../../ui/button.tsx';
import { Empty, Failure, Notice } from '../../../ui/feedback.tsx';
import { plural } from '../../../ui/format.ts';
import { useStoredEvidence } from '../evidence-store.ts';
import { filtersIn, worstFirst } from '../filters.ts';
import { FindingPlaces } from '../places/of-finding.tsx';
import { Reading } from '../reading.tsx';
import type { FindingVersion } from '../versions.ts';
import { type TriageQueue, useTriageQueue } from './queue.ts';

/** Long enough to tell a double press from a decision on the draft that the first press brought up. */
const UNSEEN_MS = 400;

interface Command {
  key: string;
  label: string;
  work(): Promise<void>;
  /** It cannot run until the user has had the draft in sight. */
  mustWait?: boolean;
}

interface ShownProps {
  version: FindingVersion;
  onPlacesShown(etag?: string): void;
  changePlaces: TriageQueue['changePlaces'];
}

function Shown({ version: { finding, etag }, onPlacesShown, changePlaces }: ShownProps): JSX.Element {
  return (
    <Reading finding={finding} store={useStoredEvidence(finding.id)} takesEvidence={false} sideBySide>
      <FindingPlaces
        finding={finding}
        inTriage
        version={etag}
        onShown={onPlacesShown}
        around={changePlaces}
      />
    </Reading>
  );
}

/** The drafts, one at a time. */
export function Drafts({ waitingPlaces }: { waitingPlaces: number }): JSX.Element {
  const pentestId = usePentest().id;
  const canEdit = useCanEdit();
  const { query } = useLocation();
  const filters = filtersIn(query);
  const { position, steps, goTo, decide, changePlaces, skip, undo } = useTriageQueue(pentestId, filters);
  const { run, busy, error } = useAction('A triage decision');
  const version = position?.shown;
  const finding = version?.finding;
  const [placesShownOf, setPlacesShownOf] = useState<string | undefined>(undefined);

  // Keeps the URL's `finding` and the draft on screen in step, in both directions.
  const asked = Number(query.finding) || undefined;
  useLayoutEffect(() => {
    if (finding && asked === finding.id) return;
    if (!position || finding || asked) run(() => goTo(asked));
  }, [asked]);
  useLayoutEffect(() => {
    if (position && asked !== finding?.id) setQuery({ finding: finding?.id });
  }, [position]);
  const [seenId, setSeenId] = useState<number | undefined>(undefined);
  useEffect(() => {
    scrollTo(0, 0);
    const timer = setTimeout(() => setSeenId(finding?.id), UNSEEN_MS);
    return () => clearTimeout(timer);
  }, [finding?.id]);
  // A double click is ignored on every screen, so only keys need the wait.
  const usesKeys = useRef(false);
  const isUnseen = usesKeys.current && seenId !== finding?.id;

  const verdicts: Command[] = [
    {
      key: 'a',
      label: 'Accept',
      work: () => decide({ status: 'open' }),
      mustWait: isUnseen || placesShownOf !== version?.etag,
    },
    {
      key: 'f',
      label: 'False positive',
      work: () => decide({ status: 'false_positive' }),
      mustWait: isUnseen,
    },
  ];
  const ratings = worstFirst.map((severity, index) => ({
    key: String(index + 1),
    label: labelOf(severity),
    work: () => decide({ severity }),
    mustWait: isUnseen,
  }));
  const mayDecide = canEdit && finding;
  const moves: Command[] = [
    ...(mayDecide ? verdicts : []),
    ...(finding ? [{ key: 's', label: 'Skip', work: skip }] : []),
    ...(steps.length > 0 ? [{ key: 'u', label: 'Undo', work: undo }] : []),
  ];
  // A key pressed before the next draft is on screen must not decide it unseen.
  const perform = ({ work, mustWait }: Command): unknown => busy || mustWait || run(work);

  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent): void {
      usesKeys.current = true;
      if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
      if ((event.target as Element).closest('input:not([type=checkbox]), textarea, select')) return;
      if (document.querySelector('dialog[open]')) return;
      const command = [...moves, ...(mayDecide ? ratings : [])].find(
        ({ key }) => key === event.key.toLowerCase(),
      );
      if (command) perform(command);
    }
    document.addEventListener('keydown', onKey);
    return () => document.removeEventListener('keydown', onKey);
  });

  const button = (command: Command): JSX.Element => (
    <Button key={command.key} busy={busy || command.mustWait} onClick={() => perform(command)}>
      {command.label} <kbd>{command.key.toUpperCase()}</kbd>
    </Button>
  );
  const onward = (
    <>
      {waitingPlaces > 0 && (
        <Button kind="primary" href={engagementHref(pentestId, 'triage', { tab: 'places' })}>
          Decide on {plural(waitingPlaces, 'place')}
        </Button>
      )}
      <Button href={engagementHref(pentestId, 'findings')}>All findings</Button>
    </>
  );
  return (
    <>
      {moves.length > 0 && (
        <div class="row finding-commands">
          <div class="row">{moves.map(button)}</div>
          {mayDecide && <div class="row">{ratings.map(button)}</div>}
        </div>
      )}
      <div class="row">
        {finding && <a href={findingHref(pentestId, finding.id)}>Open {finding.ref}</a>}
        {finding && <span class="muted">{plural(position?.drafts ?? 0, 'draft')} left</span>}
        <output class="muted push">{steps.at(-1)?.summary}</output>
      </div>
      <Failure error={error} retry={position ? undefined : () => run(() => goTo())} />
      {position?.hasConflict && (
        <Notice tone="warn">
          A colleague or an import has changed {finding?.ref} too. Read it again before you decide.
        </Notice>
      )}
      {version && (
        <Shown
          key={version.finding.id}
          version={version}
          onPlacesShown={setPlacesShownOf}
          changePlaces={changePlaces}
        />
      )}
      {position && !finding && (
        <Empty
          icon={CheckCheck}
          title={position.drafts ? 'Only skipped drafts are left' : 'No drafts to triage'}
          action={onward}
        >
          Imported findings wait here as drafts until someone accepts them.
        </Empty>
      )}
    </>
  );
}
