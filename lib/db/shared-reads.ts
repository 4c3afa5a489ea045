import type postgres from 'postgres';
import type { Db } from '../platform/db.ts';
import { perPool } from './per-pool.ts';
import { preferIndexOrder } from './planner.ts';

/** A round trip this old may be on a dead connection, so later callers do not queue behind it. */
export const STALLED_MS = 1000;

type Query<Key, Row extends object> = (db: Db, keys: Key[]) => postgres.PendingQuery<Row[]>;
type AnyQuery = (db: Db, keys: never[]) => unknown;

/** One statement of a round trip, with the keys of all who wait for it. */
interface Part {
  keys: unknown[];
  result: Promise<unknown>;
  resolve(rows: unknown): void;
  reject(error: unknown): void;
}

/** One round trip is under way at a time. What is asked meanwhile goes in the next. */
class RoundTrips {
  readonly #db: Db;
  /** Runs a task a little later, so that other reads come along. */
  defer: (task: () => void) => unknown = (task) => queueMicrotask(task);
  #isDue = false;
  #waiting = new Map<AnyQuery, Part>();
  #running: { sentAt: number } | undefined;

  constructor(db: Db) {
    this.#db = db;
  }

  join(query: AnyQuery, arrange: (rows: never) => unknown): Part {
    this.#sendSoon();
    let part = this.#waiting.get(query);
    if (!part) {
      let settle!: Pick<Part, 'resolve' | 'reject'>;
      const rows = new Promise((resolve, reject) => {
        settle = { resolve, reject };
      });
      part = { keys: [], result: rows.then((found) => arrange(found as never)), ...settle };
      this.#waiting.set(query, part);
    }
    return part;
  }

  get #isBusy(): boolean {
    return this.#running !== undefined && performance.now() - this.#running.sentAt <= STALLED_MS;
  }

  #sendSoon(): void {
    if (this.#isDue || this.#isBusy) return;
    this.#isDue = true;
    this.defer(() => this.#send());
  }

  async #send(): Promise<void> {
    this.#isDue = false;
    if (this.#isBusy || this.#waiting.size === 0) return;
    const [db, parts, trip] = [this.#db, [...this.#waiting], { sentAt: performance.now() }];
    this.#waiting = new Map();
    this.#running = trip;
    try {
      const queries = parts.map(
        ([query, { keys }]) => query(db, keys as never[]) as postgres.PendingQuery<postgres.Row[]>,
      );
      const [, ...results] = await db.batch([preferIndexOrder(db), ...queries]);
      for (const [at, [, part]] of parts.entries()) part.resolve(results[at]);
    } catch (error) {
      for (const [, part] of parts) part.reject(error);
    }
    if (this.#running === trip) this.#running = undefined;
    if (this.#waiting.size > 0) this.#sendSoon();
  }
}

const roundTripsOf = perPool((db) => new RoundTrips(db));

/** For a host that can wait until it has read every request that is ready. They then share one round trip. */
export function gatherReadsWith(db: Db, defer: RoundTrips['defer']): void {
  roundTripsOf(db).defer = defer;
}

/**
 * Defines a small read that concurrent requests share, whoever sends them: one statement for all their keys,
 * in one round trip with the other shared reads. A caller never joins a round trip that has begun, so it sees
 * all that was committed before it asked. Everyone waits for the whole trip and fails with it, so no key may
 * make the query slow or wrong. Everyone gets the same result: pick from it, and do not modify it.
 */
export function sharedRead<Key, Row extends object, Result>(
  query: Query<Key, Row>,
  arrange: (rows: Row[]) => Result,
): (db: Db, key: Key) => Promise<Result> {
  return (db, key) => {
    const { keys, result } = roundTripsOf(db).join(query, arrange);
    keys.push(key);
    return result as Promise<Result>;
  };
}
