import type { JSX } from 'preact';
import { retestResults } from '../../../../tracker/vocabularies.ts';
import { useAction } from '../../data/action.ts';
import { useCanEdit } from '../../data/session.ts';
import { Failure } from '../../ui/feedback.tsx';
import { Options } from '../../ui/fields.tsx';
import { Word } from '../../ui/status.tsx';
import { changeListed, type Finding } from './versions.ts';

type Result = (typeof retestResults)[number];

interface ResultProps {
  /** The finding or place. */
  of: string;
  current: Result;
  save(result: Result): Promise<unknown>;
}

/** Shows a result, and lets an editor set it. */
export function ResultSelect({ of, current, save }: ResultProps): JSX.Element {
  const canEdit = useCanEdit();
  const action = useAction();
  if (!canEdit) return <Word value={current} />;
  async function choose(select: HTMLSelectElement): Promise<void> {
    const chosen = retestResults[select.selectedIndex] ?? 'not_retested';
    if (!(await action.run(() => save(chosen)))) select.value = current;
  }
  return (
    <>
      <select
        aria-label={`Retest result of ${of}`}
        style={{ minWidth: '8.5em' }}
        onChange={(event) => choose(event.currentTarget)}
      >
        <Options choices={retestResults} chosen={current} />
      </select>
      <Failure error={action.error} />
    </>
  );
}

/** A carried-over finding's result. Setting it sets every place, and the server derives the status. */
export function RetestResult({ finding }: { finding: Finding }): JSX.Element | null {
  const { pentest_id, ref, retest_result: current } = finding;
  const save = (retest_result: Result): Promise<unknown> =>
    changeListed(pentest_id, [finding], { retest_result });
  return current && <ResultSelect of={ref} current={current} save={save} />;
}
