import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { groupBy } from '../../../../../core/grouping.ts';
import { labelOf } from '../../../../../formats/text/words.ts';
import type { Asset } from '../../../../../tracker/assets/schemas.ts';
import type { Check, CheckStatus } from '../../../../../tracker/checks/schemas.ts';
import { api } from '../../../data/client.ts';
import { reportLateFailure } from '../../../data/interruptions.ts';
import { plural } from '../../../ui/format.ts';

export interface StatusChange {
  /** The checks, each with the status that it had. */
  before: Check[];
  status: CheckStatus;
}

interface Statuses {
  /** With the statuses that are still on their way to the server. */
  checks: Check[];
  record(status: CheckStatus, checks: Check[]): void;
  /** What `undo` would take back. */
  latest: StatusChange | undefined;
  undo(): void;
}

export function describeChange({ before, status }: StatusChange): string {
  return `${before.length === 1 ? before[0]?.ref : plural(before.length, 'check')}: ${labelOf(status)}`;
}

/** Sets the statuses of an asset's checks, and takes the changes back, the latest first. */
export function useStatuses({ id: asset_id, pentest_id }: Asset, loaded: Check[]): Statuses {
  const [history, setHistory] = useState<StatusChange[]>([]);
  const [sent, setSent] = useState<StatusChange[]>([]);
  const queue = useRef({ last: Promise.resolve(), length: 0 }).current;
  useLayoutEffect(() => {
    if (queue.length === 0) setSent([]);
  }, [loaded]);
  const newer = new Map(sent.flatMap(({ before, status }) => before.map(({ id }) => [id, status] as const)));
  const checks = loaded.map((check) => ({ ...check, status: newer.get(check.id) ?? check.status }));

  async function save(change: StatusChange): Promise<void> {
    const body = { status: change.status, check_ids: change.before.map(({ id }) => id) };
    try {
      await api.call('POST /pentests/{pentest_id}/assets/{asset_id}/checks/bulk', {
        pentest_id,
        asset_id,
        body,
      });
    } catch (error) {
      for (const set of [setSent, setHistory]) set((changes) => changes.filter((each) => each !== change));
      // It stays on screen, however many saves succeed after it.
      reportLateFailure(`Saving “${describeChange(change)}”`, error);
    }
    queue.length--;
  }
  // Saves are sent one at a time, so that the last key pressed wins.
  function send(change: StatusChange): void {
    setSent((changes) => [...changes, change]);
    queue.length++;
    queue.last = queue.last.then(() => save(change));
  }

  function record(status: CheckStatus, chosen: Check[]): void {
    const change = { status, before: chosen.filter((check) => check.status !== status) };
    if (change.before.length === 0) return;
    setHistory((changes) => [...changes, change]);
    send(change);
  }
  const latest = history.at(-1);
  function undo(): void {
    if (!latest) return;
    setHistory(history.slice(0, -1));
    // A status that a colleague has set since then stays.
    const untouched = new Set(checks.filter(({ status }) => status === latest.status).map(({ id }) => id));
    const restored = latest.before.filter(({ id }) => untouched.has(id));
    for (const [status, before] of groupBy(restored, 'status')) send({ status, before });
  }
  return { checks, record, latest, undo };
}
