import { messageOf } from '../../core/errors.ts';
import { Semaphore } from '../../core/semaphore.ts';
import { type Host, type HostOptions, withHostDefaults } from '../../platform/host.ts';
import { changesTo } from './feeds.ts';
import { claimFeed, listSchedule, renewLease } from './leases.ts';
import { Run } from './run.ts';

/** How often leases are renewed, and what other servers have done is read. */
const POLL_MS = 3000;
/** Leaves most of the pool's connections to requests. */
const PAGES_AT_ONCE = 3;

export interface FeedWorker {
  /** Starts the feeds that are due. Call it about twice a second, without waiting; it never rejects. */
  tick(): Promise<void>;
  /** Ends the runs, after the pages in hand. The next worker goes on from their checkpoints. */
  stop(): Promise<void>;
}

class Worker implements FeedWorker {
  readonly #host: Host;
  readonly #storing = new Semaphore(PAGES_AT_ONCE);
  /** By feed, each run and a promise that resolves once its ending is recorded. */
  readonly #runs = new Map<number, { run: Run; ended: Promise<void> }>();
  #round: Promise<void> | undefined;
  #nextRoundAt = 0;
  #failing = false;
  #stopped = false;

  constructor(host: Host) {
    this.#host = host;
  }

  async tick(): Promise<void> {
    const changes = changesTo(this.#host.db);
    if (this.#round || this.#stopped || (!changes.unseen && performance.now() < this.#nextRoundAt)) return;
    changes.unseen = false;
    this.#nextRoundAt = performance.now() + POLL_MS;
    this.#round = this.#tryRound();
    await this.#round;
    this.#round = undefined;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    for (const { run } of this.#runs.values()) run.stop();
    await this.#round;
    await Promise.all([...this.#runs.values()].map(({ ended }) => ended));
  }

  async #tryRound(): Promise<void> {
    const { db, logger } = this.#host;
    try {
      for (const { run } of this.#runs.values()) if (!(await renewLease(db, run.feed))) run.stop();
      for (const { id, inMs } of await listSchedule(db)) {
        if (this.#stopped || this.#runs.has(id)) continue;
        if (inMs <= 0) await this.#start(id);
        else this.#nextRoundAt = Math.min(this.#nextRoundAt, performance.now() + inMs);
      }
      this.#failing = false;
    } catch (error) {
      // Once for each outage.
      if (!this.#failing) logger.warn('feeds cannot be managed for now', { error: messageOf(error) });
      this.#failing = true;
    }
  }

  async #start(id: number): Promise<void> {
    const feed = await claimFeed(this.#host.db, id);
    if (!feed) return;
    const run = new Run(this.#host, feed, this.#storing);
    if (this.#stopped) run.stop();
    const ended = run.carryOut().finally(() => {
      this.#runs.delete(id);
      changesTo(this.#host.db).unseen = true;
    });
    this.#runs.set(id, { run, ended });
  }
}

/** Runs the upstream feeds. Of several workers on one database, one at a time runs each feed. */
export function createFeedWorker(options: HostOptions): FeedWorker {
  return new Worker(withHostDefaults(options));
}
