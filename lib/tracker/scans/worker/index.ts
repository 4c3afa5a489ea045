import { reaching } from '../../../db/pieces.ts';
import type { ToolRunner } from '../../../platform/tool-runner.ts';
import { type TrackerHost, type TrackerOptions, withTrackerDefaults } from '../../operations/host.ts';
import { whyNotNow } from '../guard/schedule.ts';
import { listTools } from '../installed-tools.ts';
import { Attempt, LEASE_LOST } from './attempt.ts';
import {
  type BusyEngagement,
  busyEngagements,
  cancelArchived,
  claimTask,
  releaseExpired,
  renewLeases,
} from './queue.ts';
import { Recorder } from './recorder.ts';
import type { Ending } from './run.ts';

/** How often the database is polled while no server has an unfinished task. */
const IDLE_POLL_MS = 5000;

const SERVER_STOPPED: Ending = { status: 'queued', error: 'The server was stopped' };

export interface ScanWorker {
  /** Starts, watches and stops tasks. Call it about twice a second, without waiting; it never rejects. */
  tick(): Promise<void>;
  /** Makes the next ticks look for work. Call it from the app's `onScanLaunch`. */
  wake(): void;
  /** Ends the running tools and puts their tasks back in the queue. */
  stop(): Promise<void>;
}

class Worker implements ScanWorker {
  readonly #host: TrackerHost;
  /** Each attempt, with a promise that resolves once its ending is recorded. */
  readonly #attempts = new Map<Attempt, Promise<void>>();
  /** When each busy engagement last had a task started here. */
  #lastStarts = new Map<number, number>();
  #round: Promise<void> | undefined;
  #idleUntil = 0;
  #awakeUntil = 0;
  #failing = false;
  #stopped = false;

  constructor(host: TrackerHost) {
    // No unfinished change holds a task that is queued or running, so leases are renewed beside it.
    this.#host = { ...host, db: reaching(host.db, []) };
    void listTools(host);
  }

  async tick(): Promise<void> {
    for (const attempt of this.#attempts.keys()) attempt.checkClock();
    const now = performance.now();
    if (this.#round || (now < this.#idleUntil && now > this.#awakeUntil)) return;
    this.#round = this.#tryRound();
    await this.#round;
    this.#round = undefined;
  }

  // Stays awake for a while, because the launch that calls this has not committed yet.
  wake(): void {
    this.#awakeUntil = performance.now() + IDLE_POLL_MS;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    for (const attempt of this.#attempts.keys()) attempt.stop(SERVER_STOPPED);
    await this.#round;
    await Promise.all(this.#attempts.values());
  }

  async #tryRound(): Promise<void> {
    try {
      await this.#renew();
      if (!this.#stopped) await this.#manage(await busyEngagements(this.#host.db));
      this.#failing = false;
    } catch (error) {
      // Once for each outage, not twice a second.
      if (!this.#failing) this.#host.logger.warn('scans cannot be managed for now', { error: String(error) });
      this.#failing = true;
    }
  }

  async #renew(): Promise<void> {
    const attempts = [...this.#attempts.keys()];
    if (attempts.length === 0) return;
    const askedAt = Date.now();
    const leases = await renewLeases(
      this.#host.db,
      attempts.map(({ task: { id, lease }, percent }) => ({ id, lease, percent })),
    );
    for (const attempt of attempts) {
      const held = leases.find(({ lease }) => lease === attempt.task.lease);
      if (!held) attempt.stop(LEASE_LOST);
      if (held?.renewed) attempt.renewedAt = askedAt;
      if (held?.stop_as) attempt.stop({ status: held.stop_as });
    }
  }

  async #manage(busy: BusyEngagement[]): Promise<void> {
    const { db, tools, settings } = this.#host;
    this.#idleUntil = busy.length + this.#attempts.size === 0 ? performance.now() + IDLE_POLL_MS : 0;
    this.#lastStarts = new Map(busy.map(({ id }) => [id, this.#lastStarts.get(id) ?? 0]));
    for (const attempt of this.#attempts.keys()) {
      const pentest = busy.find(({ id }) => id === attempt.task.pentest_id);
      if (pentest) await attempt.watchEngagement(pentest);
    }
    if (busy.some(({ expired }) => expired)) await releaseExpired(db);
    const waiting = busy.filter(({ queued }) => queued);
    if (waiting.some(({ status }) => status === 'archived')) await cancelArchived(db);
    const open = waiting.filter(
      (pentest) => pentest.status !== 'archived' && !whyNotNow(pentest, new Date()),
    );
    if (tools && settings.scan.enabled) await this.#fillSlots(tools, open);
  }

  /** A free slot goes to the engagement with the fewest running tasks, then to the longest waiting. */
  async #fillSlots(runner: ToolRunner, open: BusyEngagement[]): Promise<void> {
    const lastStartOf = ({ id }: BusyEngagement): number => this.#lastStarts.get(id) ?? 0;
    while (!this.#stopped && this.#attempts.size < this.#host.settings.scan.max_tasks) {
      const [next] = open.sort((a, b) => a.running - b.running || lastStartOf(a) - lastStartOf(b));
      if (!next) return;
      const task = await claimTask(this.#host.db, next.id);
      if (!task) {
        open.shift();
        continue;
      }
      next.running++;
      this.#lastStarts.set(next.id, performance.now());
      const attempt = new Attempt(this.#host, runner, task);
      if (this.#stopped) attempt.stop(SERVER_STOPPED);
      this.#attempts.set(attempt, this.#carryOut(attempt));
    }
  }

  async #carryOut(attempt: Attempt): Promise<void> {
    try {
      const recorder = new Recorder(this.#host, attempt);
      for (let goesOn = true; goesOn; ) goesOn = await recorder.record(await attempt.next());
    } catch (error) {
      // Its lease will run out, and the task is then tried again.
      this.#host.logger.error('could not end a scan task', { task: attempt.task.id, error: String(error) });
    } finally {
      this.#attempts.delete(attempt);
    }
  }
}

/** Runs the launched scans. It starts probing for the tools at once, without waiting for them. */
export function createScanWorker(options: TrackerOptions): ScanWorker {
  return new Worker(withTrackerDefaults(options));
}
