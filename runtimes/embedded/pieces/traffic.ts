import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../../lib/core/errors.ts';
import { Semaphore } from '../../../lib/core/semaphore.ts';
import type { Area, Waits } from '../../../lib/db/pieces.ts';
import { maxWaitMs } from '../../../lib/db/transaction.ts';
import type { Db } from '../../../lib/platform/db.ts';
import type { Lease } from './stretches.ts';

/** A request is several statements, so the next piece waits until none has come for this long. */
const QUIET_MS = 4;

/** A change in pieces, from before its first until it is committed or undone. */
export interface Hold {
  areas: Area[];
  /** Set once a piece is committed. Until then the change has the connection, or has written nothing. */
  hidden?: string[];
  ended: Promise<void>;
}

/** What a statement or transaction can see and touch. */
export interface Reach {
  areas: Area[];
  waits: Waits;
  /** A single statement's. A transaction could go on to any table. */
  text?(): string;
}

function overlap(some: Area[], others: Area[]): boolean {
  return some.some((one) => others.some((other) => one.startsWith(other) || other.startsWith(one)));
}

/** With the code of a lock that was not got in time. */
function stillUnfinished(): Error {
  return Object.assign(new Error('A long change to the same data is unfinished'), { code: '55P03' });
}

/** Repeats `use` for one who always waits, as often as the pool gives up waiting for the connection. */
export async function whenConnected<Result>(
  { waits }: Pick<Reach, 'waits'>,
  use: () => Promise<Result>,
): Promise<Result> {
  for (;;) {
    try {
      return await use();
    } catch (error) {
      if (waits !== 'always' || codeOf(error) !== 'QUEUE_TIMEOUT') throw error;
    }
  }
}

/** Decides who gets the one connection while changes are unfinished. */
export class Traffic {
  readonly holds = new Set<Hold>();
  /** Counts the statements and transactions of others. */
  uses = 0;
  readonly #pool: Db;
  readonly #turns = new Semaphore(1);

  constructor(pool: Db) {
    this.#pool = pool;
  }

  /** The answer is final only while the caller has the connection. */
  obstacle({ areas, text }: Omit<Reach, 'waits'>, own?: Hold): Hold | undefined {
    for (const hold of this.holds) {
      if (hold === own || !hold.hidden || !overlap(areas, hold.areas)) continue;
      if (!text || hold.hidden.some((table) => text().includes(table))) return hold;
    }
    return undefined;
  }

  /** Also finds a change that has committed nothing yet. */
  within({ areas }: Reach): Hold | undefined {
    return [...this.holds].find((hold) => overlap(areas, hold.areas));
  }

  /** Repeats `attempt`, which gives up if it meets an obstacle, after each obstacle has gone. */
  async whenClear<Result>(
    reach: Reach,
    attempt: () => Promise<{ result: Result } | undefined>,
  ): Promise<Result> {
    const deadline = this.#deadlineFor(reach);
    for (;;) {
      const hold = this.obstacle(reach);
      if (hold) await this.#outlast(hold, deadline);
      const done = !hold && (await attempt());
      if (done) return done.result;
    }
  }

  #deadlineFor({ waits }: Reach): number {
    if (waits === 'always') return Number.POSITIVE_INFINITY;
    return waits ? performance.now() + (maxWaitMs(this.#pool) || Number.POSITIVE_INFINITY) : 0;
  }

  #outlast({ ended }: Hold, deadline: number): Promise<void> {
    const ms = deadline - performance.now();
    if (ms <= 0) return Promise.reject(stillUnfinished());
    return new Promise((resolve, reject) => {
      const timer = Number.isFinite(ms) ? setTimeout(() => reject(stillUnfinished()), ms).unref() : undefined;
      void ended.then(resolve).then(() => clearTimeout(timer));
    });
  }

  /** The connection, at a moment when nothing within reach is unfinished. */
  reserve(reach: Reach): ReturnType<Db['reserve']> {
    return this.whenClear(reach, async () => {
      const result = await whenConnected(reach, () => this.#pool.reserve());
      try {
        if (!this.obstacle(reach)) return { result };
      } catch (error) {
        result.release();
        throw error;
      }
      result.release();
      return undefined;
    }) as ReturnType<Db['reserve']>;
  }

  /** The connection for a piece. Changes take turns, and before each turn others have up to `restMs`. */
  leaseForPiece(restMs: number): Promise<Lease> {
    return new Promise((resolve, reject) => {
      const turn = async (): Promise<void> => {
        await this.rest(restMs);
        // A transaction that has begun does not wait for a connection, so it does not fail for want of one.
        const sql = await whenConnected({ waits: 'always' }, () => this.#pool.reserve());
        await new Promise<void>((release) => resolve({ sql, release }));
        sql.release();
      };
      this.#turns.take(turn).catch(reject);
    });
  }

  /** Until others have stopped using the connection, or for `ms`. */
  async rest(ms: number): Promise<void> {
    for (const end = performance.now() + ms; performance.now() < end; ) {
      const { uses } = this;
      const wasIdle = this.#pool.stats.idle > 0;
      await sleep(QUIET_MS);
      if (wasIdle && uses === this.uses) return;
    }
  }
}
