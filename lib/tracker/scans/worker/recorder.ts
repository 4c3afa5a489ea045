import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { diskFull, isDiskFull } from '../../../core/disk-full.ts';
import { messageOf } from '../../../core/errors.ts';
import { Refusal } from '../../../core/refusal.ts';
import { isWorthRetrying } from '../../../db/errors.ts';
import { preferIndexes } from '../../../db/planner.ts';
import { requireRoom } from '../../../db/room.ts';
import { transaction } from '../../../db/transaction.ts';
import type { Sql } from '../../../platform/db.ts';
import { FileStoreError } from '../../../platform/file-store.ts';
import { splitting } from '../../engagements/pieces.ts';
import { FileStage } from '../../files/lifecycle.ts';
import { outputChunks, outputKeys } from '../../files/scan-outputs.ts';
import { addToHash, type Sha256 } from '../../imports/originals.ts';
import { readReport } from '../../imports/read/formats.ts';
import type { ScannerReport } from '../../imports/scanner-report.ts';
import type { TrackerHost } from '../../operations/host.ts';
import type { TaskStatus } from '../schemas.ts';
import { tools } from '../tools/index.ts';
import type { Attempt } from './attempt.ts';
import { type Checkpoint, NOTHING_DONE, sizeAfterCompleted, sizeAfterInterrupted } from './pieces.ts';
import { ARCHIVED, LEASE_MS, leaseEnd } from './queue.ts';
import { importRun, type TaskProgress } from './results.ts';
import type { Ending, Run, Step } from './run.ts';

const RETRY_PAUSE_MS = 1000;
const NEWLINE = 0x0a;

interface ParsedOutput {
  /** Undefined when the tool found nothing. */
  report?: ScannerReport;
  /** Why the output could not be read. */
  problem?: string;
}

async function readOutput({ task, plan }: Attempt, output: Uint8Array): Promise<ParsedOutput> {
  if (output.every((byte) => byte <= 0x20)) return {};
  try {
    const { report } = await readReport(output, tools[task.tool].format);
    // The tool was given only addresses, so it does not know the name.
    if (plan?.name) for (const host of report.hosts) host.targetNames = [plan.name];
    return { report };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { problem: `${task.tool}'s output could not be read: ${error.message}` };
  }
}

const OUTPUT_NOT_STORED =
  "The file store was unavailable, so the results were imported but the tool's output was not kept";

/** A run's output, parsed and stored before the transaction begins. */
interface RunOutput {
  report?: ScannerReport | undefined;
  file?: { key: string; size: number } | undefined;
  /** The hash of the task's whole output, including that file. */
  hash?: Sha256 | undefined;
}

interface TaskRow {
  stop_as: TaskStatus | null;
  checkpoint: Checkpoint | null;
  result: TaskProgress['result'];
  output_size: number | null;
}

function failed({ run, ending }: Step, error: string | undefined): Step {
  if (!error || (ending && ending.status !== 'completed')) return { run, ending };
  return { run: run && { ...run, completed: false }, ending: { status: 'failed', error } };
}

function nextSize({ piece, completed, startedAt }: Run): number | undefined {
  if (!piece) return undefined;
  return completed ? sizeAfterCompleted(piece, Date.now() - startedAt) : sizeAfterInterrupted(piece);
}

/** Keeps what each run of an attempt found, however it ended, and records the attempt's ending. */
export class Recorder {
  readonly #host: TrackerHost;
  readonly #attempt: Attempt;
  /** The hash of the stored output. It is kept between pieces, so that no file is read twice. */
  #hash: Sha256 | undefined;

  constructor(host: TrackerHost, attempt: Attempt) {
    this.#host = host;
    this.#attempt = attempt;
  }

  /**
   * Returns whether the attempt continues. A step may be hours of work, so if the database is unavailable or
   * busy, this retries for as long as a lease lasts.
   */
  async record(step: Step): Promise<boolean> {
    let giveUpAt: number | undefined;
    for (;;) {
      try {
        return await this.#tryRecord(step);
      } catch (error) {
        if (!isWorthRetrying(error) || Date.now() > (giveUpAt ?? Infinity)) throw error;
        const details = { task: this.#attempt.task.id, error: messageOf(error) };
        if (!giveUpAt) this.#host.logger.warn("a scan's results wait for the database", details);
        giveUpAt ??= Date.now() + LEASE_MS;
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_PAUSE_MS));
    }
  }

  async #tryRecord(step: Step): Promise<boolean> {
    const { logger } = this.#host;
    const task = this.#attempt.task.id;
    const stage = new FileStage(this.#host);
    let stored: RunOutput = {};
    try {
      if (!step.run) return await this.#commit(step, {});
      let storeError: string | undefined;
      try {
        stored = await this.#store(stage, step.run, step.ending);
      } catch (error) {
        if (!(error instanceof FileStoreError)) throw error;
        logger.error('the file store failed', { task, error: error.message });
        storeError = OUTPUT_NOT_STORED;
      }
      await requireRoom(this.#host.db);
      const { report, problem } = await readOutput(this.#attempt, step.run.output);
      // The piece will run again, so it does not matter that its report is cut short.
      if (report && step.ending?.status === 'queued') report.warnings = [];
      return await this.#commit(failed(step, problem ?? storeError), { ...stored, report });
    } catch (error) {
      if (isWorthRetrying(error)) throw error;
      logger.error('could not import a scan task', { task, error: String(error) });
      const known = isDiskFull(error) ? diskFull('database') : error;
      const cause = known instanceof Refusal ? known.message : "the server's log says why";
      const { ending } = failed(step, `The output could not be imported: ${cause}`);
      return await this.#commit({ ending }, stored);
    } finally {
      if (stage.used) await stage.discardLoose();
    }
  }

  async #store(stage: FileStage, { output }: Run, ending: Ending | undefined): Promise<RunOutput> {
    const { files } = this.#host;
    if (!this.#hash) {
      const earlier = sha256.create();
      for await (const chunk of outputChunks(
        files,
        await outputKeys(this.#attempt.pool(), this.#attempt.task.id),
      ))
        await addToHash(earlier, chunk);
      this.#hash = earlier;
    }
    const hash = this.#hash.clone();
    if (output.length === 0) return { hash };
    // The next run's output starts on a line of its own.
    const goesOn = !ending || ending.status === 'queued';
    const parts = goesOn && output.at(-1) !== NEWLINE ? [output, Uint8Array.of(NEWLINE)] : [output];
    for (const part of parts) await addToHash(hash, part);
    const content = new Blob(parts);
    return { hash, file: { key: await stage.add(content), size: content.size } };
  }

  async #commit(step: Step, runOutput: RunOutput): Promise<boolean> {
    const attempt = this.#attempt;
    const { org_id, pentest_id } = attempt.task;
    const checkpoint = await transaction(
      attempt.pool(),
      (sql) => this.#write(sql, step, runOutput),
      splitting({ orgId: org_id, pentestIds: [pentest_id] }),
    );
    if (!checkpoint) return false;
    attempt.checkpoint = checkpoint;
    attempt.percent = attempt.percentAt(checkpoint);
    this.#hash = runOutput.hash;
    return true;
  }

  /** Writes nothing if the task or its lease is gone. Returns the checkpoint to continue from, if any. */
  async #write(sql: Sql, { run, ending: own }: Step, runOutput: RunOutput): Promise<Checkpoint | undefined> {
    const attempt = this.#attempt;
    const { id, lease, pentest_id } = attempt.task;
    await preferIndexes(sql);
    const [pentest] = await sql<{ status: string }[]>`
      select status from tracker_pentests where id = ${pentest_id} for no key update`;
    const [row] = await sql<TaskRow[]>`
      select stop_as, checkpoint, result, output_size from tracker_scan_tasks
      where id = ${id} and lease = ${lease} for update`;
    if (!pentest || !row) return undefined;
    let progress: TaskProgress = { checkpoint: row.checkpoint ?? NOTHING_DONE, result: row.result };
    // An earlier try committed this step, and only its reply was lost.
    if (progress.checkpoint.runs > attempt.checkpoint.runs) return progress.checkpoint;

    const archived = pentest.status === 'archived';
    let ending = row.stop_as ? { status: row.stop_as } : own;
    if (archived) ending = { status: 'cancelled', error: ARCHIVED };
    const { report, file, hash = this.#hash }: RunOutput = archived ? {} : runOutput;

    const size = (row.output_size ?? 0) + (file?.size ?? 0);
    const digest = hash ? bytesToHex(hash.clone().digest()) : '';
    if (file) await sql`insert into tracker_scan_outputs (task_id, file_key) values (${id}, ${file.key})`;
    if (run && !archived && (report || run.completed)) {
      const completesTask = own?.status === 'completed';
      progress = await importRun(sql, attempt, progress, {
        run,
        report,
        output: { size, sha256: digest },
        completesTask,
      });
    } else if (file) {
      await sql`update tracker_imports set size = ${size}, sha256 = ${digest} where task_id = ${id}`;
    }
    const { checkpoint: reached, result } = progress;
    const checkpoint = run ? { ...reached, runs: reached.runs + 1, probes: nextSize(run) } : reached;
    const percent = ending?.status === 'completed' ? 100 : attempt.percentAt(checkpoint);

    await sql`
      update tracker_scan_tasks set
        checkpoint = ${JSON.stringify(checkpoint)}::text::jsonb,
        result = ${result && JSON.stringify(result)}::text::jsonb,
        output_size = ${size || null},
        percent = ${attempt.plan ? (percent ?? null) : sql`percent`},
        attempts = ${run?.completed ? 0 : sql`attempts`},
        lease_ends_at = ${leaseEnd(sql)}
      where id = ${id}`;
    if (!ending) return checkpoint;
    await sql`
      update tracker_scan_tasks set ${sql({ status: ending.status, error: ending.error ?? null })},
        finished_at = ${ending.status === 'queued' ? null : sql`clock_timestamp()`},
        stop_as = null, lease = null, lease_ends_at = null
      where id = ${id}`;
    return undefined;
  }
}
