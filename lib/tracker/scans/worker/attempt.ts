import { isWorthRetrying } from '../../../db/errors.ts';
import type { ToolResult, ToolRunner } from '../../../platform/tool-runner.ts';
import type { Pentest } from '../../engagements/schemas.ts';
import { getPentest } from '../../engagements/service.ts';
import type { TrackerHost } from '../../host.ts';
import { whyClosed } from '../guard/schedule.ts';
import { planTask, stillAllowed, type TaskPlan } from '../guard/task.ts';
import { notInstalled } from '../registry.ts';
import type { TaskStatus } from '../schemas.ts';
import { tools } from '../tools/index.ts';
import { ARCHIVED, type ClaimedTask, LEASE_MS, recordCommands } from './queue.ts';
import { runsOf } from './runs.ts';

/** A tool is gone this long before its lease ends, when another server may start it again. */
const LEASE_MARGIN_MS = 3000;
const SCOPE_CHECK_INTERVAL_MS = 2000;
const SHOWN_ERROR_LENGTH = 1000;

/** How an attempt ended. `queued` means that the task waits its turn again. */
export interface Ending {
  status: TaskStatus;
  error?: string;
}

export const LEASE_LOST: Ending = { status: 'queued', error: 'The server lost its hold on this task' };

/** One try at a claimed task: plans it, runs its tool, and stops that when it no longer may run. */
export class Attempt {
  readonly task: ClaimedTask;
  readonly outputs: Uint8Array<ArrayBuffer>[] = [];
  /** Set once the guard has let the task start. */
  plan: TaskPlan | undefined;
  percent: number | undefined;
  readonly startedAt = Date.now();
  renewedAt = Date.now();

  readonly #host: TrackerHost;
  readonly #runner: ToolRunner;
  readonly #stopper = new AbortController();
  #scopeCheckedAt = Date.now();

  constructor(host: TrackerHost, runner: ToolRunner, task: ClaimedTask) {
    this.#host = host;
    this.#runner = runner;
    this.task = task;
  }

  /** The first reason given stands. */
  stop(ending: Ending): void {
    this.#stopper.abort(ending);
  }

  /** Needs no database, so it works while that is out of reach. */
  checkClock(): void {
    const { defaultTimeoutSeconds, graceMs } = tools[this.task.tool];
    const seconds = this.task.options.timeout ?? defaultTimeoutSeconds;
    if (Date.now() - this.startedAt > seconds * 1000)
      this.stop({ status: 'failed', error: `Timed out at its deadline of ${seconds} s` });
    if (Date.now() - this.renewedAt > LEASE_MS - LEASE_MARGIN_MS - graceMs) this.stop(LEASE_LOST);
  }

  /** Stops it if the engagement, as it is now, no longer allows it. */
  async checkEngagement(pentest: Pentest): Promise<void> {
    this.#checkOpen(pentest);
    if (!this.plan || this.#stopper.signal.aborted) return;
    const excluded = new Set(pentest.excluded_ports);
    if (this.plan.parts.some(({ ports }) => ports.some((port) => excluded.has(port))))
      this.stop({ status: 'queued', error: 'One of its ports was excluded while it ran' });
    if (Date.now() - this.#scopeCheckedAt < SCOPE_CHECK_INTERVAL_MS) return;
    this.#scopeCheckedAt = Date.now();
    if (!(await stillAllowed(this.#host.db, this.#host.settings, pentest, this.task, this.plan)))
      this.stop({ status: 'skipped', error: `${this.task.target} is no longer wholly in scope` });
  }

  /** Resolves, and never rejects, once no process of the tool is left. */
  async run(): Promise<Ending> {
    const { signal } = this.#stopper;
    try {
      return await this.#planAndRun();
    } catch (error) {
      if (signal.aborted) return signal.reason as Ending;
      if (isWorthRetrying(error)) return LEASE_LOST;
      this.#host.logger.error('scan task failed', { task: this.task.id, error: String(error) });
      return { status: 'failed', error: "The task could not be run; the server's log says why" };
    }
  }

  #checkOpen(pentest: Pentest): void {
    if (pentest.status === 'archived') this.stop({ status: 'cancelled', error: ARCHIVED });
    const closed = whyClosed(pentest, new Date());
    if (closed) this.stop({ status: 'queued', error: closed });
  }

  /** A look-up cannot be interrupted, so a stop leaves it behind. */
  #resolve(name: string): Promise<string[]> {
    const { signal } = this.#stopper;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener('abort', reject);
      this.#runner.resolve(name).then(resolve, reject);
    });
  }

  async #planAndRun(): Promise<Ending> {
    const { task } = this;
    const { db, settings } = this.#host;
    const { signal } = this.#stopper;
    const tool = tools[task.tool];

    const pentest = await getPentest(db, task.pentest_id);
    this.#checkOpen(pentest);
    signal.throwIfAborted();
    const plan = await planTask(db, settings, pentest, task, (name) => this.#resolve(name));
    if ('skip' in plan) return { status: 'skipped', error: plan.skip };
    this.plan = plan;
    const runs = runsOf(task, plan);
    const commands = runs.map(({ args }) => [task.tool, ...args].join(' '));
    if (!(await recordCommands(db, task, commands))) return LEASE_LOST;

    for (const [index, run] of runs.entries()) {
      signal.throwIfAborted();
      const result = await this.#runner.run({
        ...run,
        program: settings.scan[task.tool],
        maxOutputBytes: settings.max_import_bytes,
        signal,
        graceMs: tool.graceMs,
        onText: (text) => {
          const percent = tool.readProgress?.(text);
          if (percent !== undefined) this.percent = (100 * index + Math.min(percent, 100)) / runs.length;
        },
      });
      if (!result) return { status: 'failed', error: notInstalled(task.tool) };
      if (result.output.length > 0) this.outputs.push(result.output);
      // Exit codes do not tell a stopped tool from a finished one.
      signal.throwIfAborted();
      const error = this.#failureOf(result);
      if (error) return { status: 'failed', error };
    }
    return { status: 'completed' };
  }

  #failureOf({ exitCode, overflowed, errors }: ToolResult): string | undefined {
    const { tool } = this.task;
    if (overflowed)
      return `${tool} wrote more than max_import_bytes (${this.#host.settings.max_import_bytes})`;
    if (exitCode === 0) return undefined;
    const how = exitCode === null ? 'was ended by a signal' : `exited with code ${exitCode}`;
    const said = errors
      .replace(/\p{Cc}\[[\d;]*m/gu, '')
      .trim()
      .slice(-SHOWN_ERROR_LENGTH)
      .replace(/(?!\n)[\p{Cc}\p{Surrogate}]/gu, ' ');
    return said ? `${tool} ${how}: ${said}` : `${tool} ${how}`;
  }
}
