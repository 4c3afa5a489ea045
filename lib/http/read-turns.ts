import { Refusal } from '../core/refusal.ts';
import { Turns } from '../core/turns.ts';
import { databaseBusy } from '../db/errors.ts';
import { perPool } from '../db/per-pool.ts';
import { batchInTurn, type Queries, type TakeTurn } from '../db/pieces.ts';
import { maxWaitMs } from '../db/transaction.ts';
import type { Db, Sql } from '../platform/db.ts';
import type { Requester } from './work-queues.ts';

const MAX_WAITING_READS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

// The other half of the pool stays free for small requests and changes.
const turnsOf = perPool(
  (db) =>
    new Turns({
      slots: Math.ceil(db.options.max / 2),
      maxWaiting: MAX_WAITING_READS,
      maxWaitMs: maxWaitMs(db) || LONGEST_TIMER_MS,
      refusal: (dismissal) =>
        dismissal === 'left' ? new Refusal('timed_out', 'The client left before its reply') : databaseBusy(),
    }),
);

/**
 * The pool, for a read that may take many statements. Each `batch` waits for its caller's turn, and is refused
 * once the client has left. Keep each one short, since a turn cannot be interrupted.
 */
export function readingInTurns(db: Db, { name, request }: Requester): Sql {
  const takeTurn: TakeTurn = (task) => turnsOf(db).take(name, request.signal, task);
  const batch = (queries: Queries): Promise<unknown> => batchInTurn(db, queries, takeTurn);
  return new Proxy(db, { get: (pool, member) => (member === 'batch' ? batch : Reflect.get(pool, member)) });
}
