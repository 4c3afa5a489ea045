import { isWorthRetrying } from '../../../db/errors.ts';
import { transaction } from '../../../db/transaction.ts';
import { Refusal } from '../../../http/errors.ts';
import type { Sql } from '../../../platform/db.ts';
import { FileStoreError } from '../../../platform/file-store.ts';
import { FileStage } from '../../files/lifecycle.ts';
import type { TrackerHost } from '../../host.ts';
import { keepScanOutput, sha256Of } from '../../imports/originals.ts';
import type { ImportResult } from '../../imports/schemas.ts';
import { writeReport } from '../../imports/writer.ts';
import type { Origin } from '../../imports/writing/session.ts';
import { preferIndexes } from '../../operations/plans.ts';
import { proveClosedPorts } from '../../retests/closed-ports.ts';
import { recordProbes } from '../../retests/probes.ts';
import { probesOfTask } from '../../retests/task-probes.ts';
import { AddressSet } from '../../scope/address-set.ts';
import { parseRange } from '../../scope/addresses.ts';
import { recordCoverage } from '../coverage/store.ts';
import type { TaskStatus } from '../schemas.ts';
import { tools } from '../tools/index.ts';
import type { Attempt, Ending } from './attempt.ts';
import { type Reading, readOutputs } from './output.ts';
import { ARCHIVED, LEASE_MS } from './queue.ts';

const RETRY_PAUSE_MS = 1000;

interface Harvest extends Partial<Reading> {
  file?: { file_key: string; output_size: number } | undefined;
  sha256?: string;
}

async function cover(sql: Sql, origin: Origin, { task, plan }: Attempt, { report }: Harvest): Promise<void> {
  const stage = tools[task.tool].profiles[task.profile]?.stage;
  if (!stage || !plan) return;
  // The tool gave up on these, although it calls the run a success.
  const timedOut = (report?.hosts ?? []).filter((host) => host.timedOut);
  const unfinished = new AddressSet(timedOut.map((host) => parseRange(host.address)));
  await recordCoverage(sql, origin, stage, plan.addresses.subtract(unfinished));
}

/** A task's output is an import like any other, so that it can be undone. */
async function importOutput(
  sql: Sql,
  attempt: Attempt,
  harvest: Harvest,
  completed: boolean,
): Promise<ImportResult | undefined> {
  const { id, pentest_id: pentestId, tool, target, created_by: username } = attempt.task;
  const { report, file, sha256 = '' } = harvest;
  const { format } = tools[tool];
  const output = { format, name: `${tool} scan of ${target}`, size: file?.output_size ?? 0, sha256 };
  const importId = await keepScanOutput(sql, pentestId, username, id, output);
  const origin = {
    pentestId,
    importId,
    source: format,
    author: { username, user_id: null, key_id: null, key_name: null },
  };
  const result = await writeReport(sql, origin, report ?? { hosts: [], warnings: [] });
  if (completed) {
    await cover(sql, origin, attempt, harvest);
    await recordProbes(sql, origin, probesOfTask(attempt, report));
  }
  await proveClosedPorts(sql, pentestId);
  return report && result;
}

/** Imports and ends the task in one transaction, unless the task or its lease has gone. */
async function endTask(sql: Sql, attempt: Attempt, own: Ending, harvest: Harvest): Promise<void> {
  const { id, lease, pentest_id } = attempt.task;
  await preferIndexes(sql);
  const [pentest] = await sql<{ status: string }[]>`
    select status from tracker_pentests where id = ${pentest_id} for no key update`;
  const [row] = await sql<{ stop_as: TaskStatus | null }[]>`
    select stop_as from tracker_scan_tasks where id = ${id} and lease = ${lease} for update`;
  if (!pentest || !row) return;

  const archived = pentest.status === 'archived';
  let ending = row.stop_as ? { status: row.stop_as } : own;
  if (archived) ending = { status: 'cancelled', error: ARCHIVED };
  const { report, file }: Harvest = archived ? {} : harvest;

  const completed = ending.status === 'completed';
  const result = report || completed ? await importOutput(sql, attempt, harvest, completed) : undefined;
  await sql`
    update tracker_scan_tasks set ${sql({ status: ending.status, error: ending.error ?? null, ...file })},
      result = coalesce(${result ? JSON.stringify(result) : null}::text::jsonb, result),
      percent = ${ending.status === 'completed' ? 100 : null},
      finished_at = ${ending.status === 'queued' ? null : sql`clock_timestamp()`},
      stop_as = null, lease = null, lease_ends_at = null
    where id = ${id}`;
}

async function recordEnding(host: TrackerHost, attempt: Attempt, ending: Ending): Promise<void> {
  const stage = new FileStage(host);
  const end = (how: Ending, harvest: Harvest): Promise<void> =>
    transaction(host.db, (sql) => endTask(sql, attempt, how, harvest));
  const orFailed = (error: string | undefined): Ending =>
    error && ending.status === 'completed' ? { status: 'failed', error } : ending;

  let file: Harvest['file'];
  try {
    const raw = new Blob(attempt.outputs);
    let unkept: string | undefined;
    try {
      if (raw.size > 0) file = { file_key: await stage.add(raw), output_size: raw.size };
    } catch (error) {
      if (!(error instanceof FileStoreError)) throw error;
      host.logger.error('the file store failed', { task: attempt.task.id, error: error.message });
      unkept =
        "The file store was unavailable, so the results were imported but the tool's output was not kept";
    }
    const reading = await readOutputs(attempt);
    await end(orFailed(reading.problem ?? unkept), {
      ...reading,
      file,
      sha256: await sha256Of(attempt.outputs),
    });
  } catch (error) {
    if (isWorthRetrying(error)) throw error;
    host.logger.error('could not import a scan task', { task: attempt.task.id, error: String(error) });
    const cause = error instanceof Refusal ? error.message : "the server's log says why";
    await end(orFailed(`The output could not be imported: ${cause}`), { file });
  } finally {
    if (stage.used) await stage.discardLoose();
  }
}

/**
 * Keeps what an attempt found, however it ended, and records the ending. That may be hours of work,
 * so it waits for a database that is away or busy, for as long as a lease lasts.
 */
export async function finishAttempt(host: TrackerHost, attempt: Attempt, ending: Ending): Promise<void> {
  let giveUpAt: number | undefined;
  for (;;) {
    try {
      return await recordEnding(host, attempt, ending);
    } catch (error) {
      giveUpAt ??= Date.now() + LEASE_MS;
      if (!isWorthRetrying(error) || Date.now() > giveUpAt) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_PAUSE_MS));
  }
}
