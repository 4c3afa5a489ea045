import type { JSX } from 'preact';
import { retestResults } from '../../../../tracker/vocabularies.ts';
import { useAction } from '../../data/action.ts';
import { api } from '../../data/api.ts';
import { useCanEdit } from '../../data/session.ts';
import { Failure } from '../../ui/feedback.tsx';
import { Options } from '../../ui/fields.tsx';
import { Word } from '../../ui/status.tsx';
import type { Finding } from '../findings/versions.ts';

/** Shows a carried-over finding's result, and lets an editor set it. */
export function RetestResult({ finding }: { finding: Finding }): JSX.Element | null {
  const canEdit = useCanEdit();
  const action = useAction();
  const { id: finding_id, ref, status, retest_result: current } = finding;
  if (!current) return null;
  if (!canEdit) return <Word value={current} />;

  function save(retest_result: (typeof retestResults)[number]): Promise<unknown> {
    // The status follows, so that no finding reads as both fixed and open.
    const unfixed = status === 'fixed' ? 'open' : undefined;
    const body = { retest_result, status: retest_result === 'fixed' ? 'fixed' : unfixed } as const;
    return api.call('PATCH /findings/{finding_id}', { finding_id, body });
  }
  async function choose(select: HTMLSelectElement): Promise<void> {
    const chosen = retestResults[select.selectedIndex] ?? 'not_retested';
    if (!(await action.run(() => save(chosen)))) select.value = current ?? '';
  }
  return (
    <>
      <select
        aria-label={`Retest result of ${ref}`}
        style={{ minWidth: '8.5em' }}
        onChange={(event) => choose(event.currentTarget)}
      >
        <Options choices={retestResults} chosen={current} />
      </select>
      <Failure error={action.error} />
    </>
  );
}
