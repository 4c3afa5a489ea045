import { Refusal } from '../../../core/refusal.ts';
import { isDatabaseBusy, isWorthRetrying } from '../../../db/errors.ts';
import { reaching } from '../../../db/pieces.ts';
import { formatBytes } from '../../../formats/text/words.ts';
import type { Db } from '../../../platform/db.ts';
import type { ToolResult, ToolRun, ToolRunner } from '../../../platform/tool-runner.ts';
import { engagementAreas } from '../../engagements/pieces.ts';
import { getPentest } from '../../engagements/service.ts';
import type { TrackerHost } from '../../operations/host.ts';
import type { Pentest } from '../../operations/pentest.ts';
import type { PlanPart } from '../guard/addresses.ts';
import { whyNotNow } from '../guard/schedule.ts';
import { isOutdated, planTask, stillAllowed, type TaskPlan } from '../guard/task.ts';
import { notInstalled } from '../installed-tools.ts';
import { tools } from '../tools/index.ts';
import type { ToolCommand } from '../tools/tool.ts';
import {
  type Checkpoint,
  cutPiece,
  NOTHING_DONE,
  partsLeft,
  probesIn,
  runSpecOf,
  sizeOfNext,
} from './pieces.ts';
import { ARCHIVED, type ClaimedTask, LEASE_MS, recordCommand, recordLeftOut } from './queue.ts';
import { type Ending, type Run, type Step, whyFailed } from './run.ts';

/** A tool is stopped at least this long before its lease ends, when another server may start it again. */
const LEASE_MARGIN_MS = 3000;
const SCOPE_CHECK_INTERVAL_MS = 2000;
/** Each run starts its rate limit afresh, so two runs within a second could exceed the rate. */
const RATE_PAUSE_MS = 1000;

export const LEASE_LOST: Ending = { status: 'queued', error: 'The server lost its lease on this task' };

/** One try at a claimed task: plans it, runs its pieces, and stops the tool when it no longer may run. */
export class Attempt {
  readonly task: ClaimedTask;
  /** Set once the guard has approved the task. */
  plan: TaskPlan | undefined;
  /** The checkpoint that is stored in the task's row. */
  checkpoint: Checkpoint;
  percent: number | undefined;
  renewedAt = Date.now();

  readonly #host: TrackerHost;
  readonly #runner: ToolRunner;
  readonly #stopper = new AbortController();
  readonly #startedAt = Date.now();
  #pieceStartedAt = Date.now();
  #scopeCheckedAt = Date.now();

  constructor(host: TrackerHost, runner: ToolRunner, task: ClaimedTask) {
    this.#host = host;
    this.#runner = runner;
    this.task = task;
    this.checkpoint = task.checkpoint ?? NOTHING_DONE;
  }

  /** If it is called more than once, the first ending counts. */
  stop(ending: Ending): void {
    this.#stopper.abort(ending);
  }

  /** Enforces the timeout and the lease. It makes no query, so it also works while the database is down. */
  checkClock(): void {
    const { defaultTimeoutSeconds, graceMs } = tools[this.task.tool];
    const { timeout } = this.task.options;
    // The default timeout is only for a tool that hangs, so it starts again with each piece.
    const since = timeout === undefined ? this.#pieceStartedAt : this.#startedAt;
    const seconds = timeout ?? defaultTimeoutSeconds;
    if (Date.now() - since > seconds * 1000)
      this.stop({ status: 'failed', error: `Timed out at its deadline of ${seconds} s` });
    if (Date.now() - this.renewedAt > LEASE_MS - LEASE_MARGIN_MS - graceMs) this.stop(LEASE_LOST);
  }

  /** The pool for its engagement's rows. */
  pool(options?: { waits: boolean }): Db {
    return reaching(this.#host.db, engagementAreas(this.task.org_id, [this.task.pentest_id]), options);
  }

  /** For the worker's round, which must not wait for an unfinished change. A later one reads the scope then. */
  async watchEngagement(pentest: Pentest): Promise<void> {
    await this.#checkEngagement(this.pool({ waits: false }), pentest, SCOPE_CHECK_INTERVAL_MS).catch(
      (error) => {
        if (!isDatabaseBusy(error)) throw error;
      },
    );
  }

  /** Stops it if the engagement, as it is now, no longer allows it. */
  async #checkEngagement(db: Db, pentest: Pentest, scopeAgeMs: number): Promise<void> {
    if (pentest.status === 'archived') this.stop({ status: 'cancelled', error: ARCHIVED });
    const closed = whyNotNow(pentest, new Date());
    if (closed) this.stop({ status: 'queued', error: closed });
    if (!this.plan || this.#stopper.signal.aborted) return;
    const excluded = new Set(pentest.excluded_ports);
    if (this.plan.parts.some(({ ports }) => ports.some((port) => excluded.has(port))))
      this.stop({ status: 'queued', error: 'One of its ports was excluded while it ran' });
    if (Date.now() - this.#scopeCheckedAt < scopeAgeMs) return;
    this.#scopeCheckedAt = Date.now();
    if (await isOutdated(db, pentest.id, this.plan))
      this.stop({ status: 'queued', error: 'A name or site was excluded while it ran' });
    else if (!(await stillAllowed(db, this.#host.settings, pentest, this.task, this.plan)))
      this.stop({ status: 'skipped', error: `${this.task.target} is no longer wholly in scope` });
  }

  /** The share of the plan that is done at a checkpoint, with some more probes. */
  percentAt(checkpoint: Checkpoint, probes = 0): number | undefined {
    if (!this.plan) return undefined;
    const all = probesIn(this.plan.parts);
    const done = all - probesIn(partsLeft(this.plan, checkpoint)) + probes;
    return done > 0 ? (100 * done) / all : undefined;
  }

  /** Runs the next piece. Resolves, and never rejects, once no process of the tool is left. */
  async next(): Promise<Step> {
    const { signal } = this.#stopper;
    try {
      return await this.#planAndRun();
    } catch (error) {
      if (signal.aborted) return { ending: signal.reason as Ending };
      if (isWorthRetrying(error)) return { ending: LEASE_LOST };
      if (error instanceof Refusal) return { ending: { status: 'failed', error: error.message } };
      this.#host.logger.error('scan task failed', { task: this.task.id, error: String(error) });
      return { ending: { status: 'failed', error: "The task could not be run; the server's log says why" } };
    }
  }

  /** A DNS look-up cannot be cancelled, so a stop abandons it. */
  #resolve(name: string): Promise<string[]> {
    const { signal } = this.#stopper;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener('abort', reject);
      this.#runner.resolve(name).then(resolve, reject);
    });
  }

  async #planAndRun(): Promise<Step> {
    const { task } = this;
    const { settings } = this.#host;
    const db = this.pool();
    this.#pieceStartedAt = Date.now();
    if (this.plan && task.options.rate) await new Promise((resolve) => setTimeout(resolve, RATE_PAUSE_MS));

    const pentest = await getPentest(db, task.pentest_id);
    await this.#checkEngagement(db, pentest, 0);
    this.#stopper.signal.throwIfAborted();
    if (!this.plan) {
      const plan = await planTask(db, settings, pentest, task, (name) => this.#resolve(name));
      if ('skip' in plan) return { ending: { status: 'skipped', error: plan.skip } };
      this.plan = plan;
      await recordLeftOut(this.#host.db, task, plan.leftOut);
    }
    return tools[task.tool].takes === 'domain' ? this.#runOnDomain(this.plan) : this.#runPiece(this.plan);
  }

  async #runOnDomain({ name = '' }: TaskPlan): Promise<Step> {
    const { tool, profile, options } = this.task;
    const command = tools[tool].command({ profile, options, targets: [name], ipv6: false, ports: '' });
    const { run, ending } = await this.#run(command, { piece: undefined, reach: undefined });
    return { run, ending: ending ?? { status: 'completed' } };
  }

  async #runPiece(plan: TaskPlan): Promise<Step> {
    const { task, checkpoint } = this;
    const left = partsLeft(plan, checkpoint);
    const [part] = left;
    if (!part) return { ending: { status: 'completed' } };
    const piece = cutPiece(task, part, sizeOfNext(task, part, checkpoint));
    const command = tools[task.tool].command(runSpecOf(task, piece));
    const reach = await this.#reachOf(command, piece, plan);
    const { run, ending } =
      probesIn([reach]) > 0
        ? await this.#run(command, { piece, reach })
        : { run: { piece, reach, output: new Uint8Array(), startedAt: Date.now(), completed: true } };
    const isLast = probesIn(left) === probesIn([piece]);
    return { run, ending: ending ?? (isLast ? { status: 'completed' } : undefined) };
  }

  /** Refuses if the tool's own settings would take it beyond the piece. */
  async #reachOf(command: ToolCommand, piece: PlanPart, plan: TaskPlan): Promise<PlanPart> {
    const { tool, profile } = this.task;
    const { ownSettings } = tools[tool];
    if (!ownSettings) return piece;
    const result = await this.#start({ ...command, args: [ownSettings.printFlag, ...command.args] });
    this.#stopper.signal.throwIfAborted();
    const error = whyFailed(tool, result);
    if (error) throw new Refusal('invalid', error);
    const reach = ownSettings.reach(new TextDecoder().decode(result.output), piece, profile);
    const narrowed = `${ownSettings.file} excludes some of its addresses or ports`;
    if (probesIn([reach]) < probesIn([piece]))
      await recordLeftOut(this.#host.db, this.task, [...plan.leftOut, narrowed]);
    return reach;
  }

  async #run(command: ToolCommand, aimed: Pick<Run, 'piece' | 'reach'>): Promise<Step> {
    const { task } = this;
    const tool = tools[task.tool];
    const { signal } = this.#stopper;
    const line = [task.tool, ...command.args].join(' ');
    if (!(await recordCommand(this.#host.db, task, line))) return { ending: LEASE_LOST };

    const startedAt = Date.now();
    const finisher = new AbortController();
    const probes = aimed.piece ? probesIn([aimed.piece]) : 0;
    const result = await this.#start({
      ...command,
      signal: AbortSignal.any([signal, finisher.signal]),
      onText: (text, stream) => {
        // Only standard error is trusted: a scanned host can get its own text into standard output.
        if (stream !== 'stderr' || signal.aborted) return;
        const percent = tool.readProgress?.(text);
        if (percent !== undefined) this.percent = this.percentAt(this.checkpoint, (probes * percent) / 100);
        if (tool.hasFinished?.(text)) finisher.abort();
      },
    });
    const ending = this.#endingOf(result, finisher.signal.aborted);
    return { run: { ...aimed, output: result.output, startedAt, completed: !ending }, ending };
  }

  async #start(command: ToolCommand & Pick<ToolRun, 'signal' | 'onText'>): Promise<ToolResult> {
    const { settings } = this.#host;
    const { tool } = this.task;
    const { signal } = this.#stopper;
    signal.throwIfAborted();
    const result = await this.#runner.run({
      signal,
      ...command,
      program: settings.scan[tool],
      maxOutputBytes: settings.max_import_bytes,
      graceMs: tools[tool].graceMs,
    });
    if (!result) throw new Refusal('invalid', notInstalled(tool));
    return result;
  }

  /** Undefined if the run did all of its work. `finished` means that we ended the tool once it said so. */
  #endingOf(result: ToolResult, finished: boolean): Ending | undefined {
    const { tool } = this.task;
    const { signal } = this.#stopper;
    // Exit codes do not tell a stopped tool from a finished one.
    if (signal.aborted) return signal.reason as Ending;
    const limit = this.#host.settings.max_import_bytes;
    if (result.overflowed)
      return { status: 'failed', error: `${tool} wrote more than the limit of ${formatBytes(limit)}` };
    const error = finished ? undefined : (whyFailed(tool, result) ?? tools[tool].hiddenFailure?.(result));
    return error ? { status: 'failed', error } : undefined;
  }
}
