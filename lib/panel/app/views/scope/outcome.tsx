import { X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { BulkMarked } from '../../../../tracker/marking/schemas.ts';
import { useDraft } from '../../data/draft.ts';
import { usePentest } from '../../data/session.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { plural } from '../../ui/format.ts';
import './scope.css';

/** The values that a scope change skipped, and its warnings. */
export type Outcome = Partial<Pick<BulkMarked, 'passed_over' | 'warnings'>>;

export interface OutcomeProps {
  onOutcome(outcome: Outcome): void;
}

export function Sentences({ label, items }: { label: string; items: string[] }): JSX.Element | null {
  if (items.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <ul class="scope-sentences" aria-label={label} tabIndex={0}>
      {items.map((item, at) => (
        <li key={at}>{item}</li>
      ))}
    </ul>
  );
}

function OutcomeNotice({ outcome, onDismiss }: { outcome: Outcome; onDismiss(): void }): JSX.Element {
  const { passed_over = [], warnings = [] } = outcome;
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => element.current?.scrollIntoView({ block: 'center' }), [outcome]);
  return (
    <Notice tone="warn">
      <div ref={element} class="grow">
        {passed_over.length > 0 && (
          <strong>
            {plural(passed_over.length, 'value was', 'values were')} passed over. To lift an exclusion, mark
            that one value by itself.
          </strong>
        )}
        <Sentences label="Passed over" items={passed_over.map(({ reason }) => reason)} />
        {warnings.length > 0 && <strong>Saved, with {plural(warnings.length, 'warning')}.</strong>}
        <Sentences label="Warnings" items={warnings} />
      </div>
      <Button kind="quiet" icon={X} label="Dismiss" onClick={onDismiss} />
    </Notice>
  );
}

/** A notice that stays on a page until it is dismissed, or the next marking there replaces it. */
export function useOutcome(page: string): [JSX.Element | undefined, OutcomeProps['onOutcome']] {
  const [outcome, setOutcome] = useDraft<Outcome>(`outcome:${page}:${usePentest().id}`);
  return [
    outcome && <OutcomeNotice outcome={outcome} onDismiss={() => setOutcome(undefined)} />,
    ({ passed_over, warnings }) =>
      setOutcome(passed_over?.length || warnings?.length ? { passed_over, warnings } : undefined),
  ];
}
