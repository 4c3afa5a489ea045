import type { Sql } from '../../../platform/db.ts';
import { recordProbes } from '../../coverage/probes.ts';
import { recordCoverage } from '../../coverage/store.ts';
import { keepScanOutput } from '../../imports/originals.ts';
import { MAX_WARNINGS, type ScannerReport } from '../../imports/scanner-report.ts';
import type { ImportResult } from '../../imports/schemas.ts';
import { writeReport } from '../../imports/write/index.ts';
import { proveClosedPorts } from '../../retests/closed-ports.ts';
import { stageOfScan, tools } from '../tools/index.ts';
import type { Attempt } from './attempt.ts';
import { addressSetOf, afterPiece, type Checkpoint, probesIn } from './pieces.ts';
import { probesOfName, probesOfPiece } from './probes.ts';
import type { Run } from './run.ts';

/** A task's checkpoint and import result so far. */
export interface TaskProgress {
  checkpoint: Checkpoint;
  result: ImportResult | null;
}

interface RunResults {
  run: Run;
  report: ScannerReport | undefined;
  /** The size and hash of the task's whole output, including this run's. */
  output: { size: number; sha256: string };
  /** It is the last run of a completed task. */
  completesTask: boolean;
}

function sumOf<Counts extends Record<string, number>>(a: Counts | undefined, b: Counts): Counts {
  return Object.fromEntries(
    Object.entries(b).map(([name, count]) => [name, count + (a?.[name] ?? 0)]),
  ) as Counts;
}

function addResult(earlier: ImportResult | null, added: ImportResult): ImportResult {
  if (!earlier) return added;
  return {
    ...added,
    hosts: earlier.hosts + added.hosts,
    created: sumOf(earlier.created, added.created),
    updated: sumOf(earlier.updated, added.updated),
    occurrences: added.occurrences && sumOf(earlier.occurrences, added.occurrences),
    warnings: [...new Set([...earlier.warnings, ...added.warnings])].slice(0, MAX_WARNINGS),
  };
}

function addressesIn(
  report: ScannerReport | undefined,
  chosen = (_: ScannerReport['hosts'][number]) => true,
): string[] {
  return (report?.hosts ?? []).filter((host) => !host.byName && chosen(host)).map(({ address }) => address);
}

/**
 * Imports a run's output, and if the run completed records what it covered. All runs of a task are one
 * import, so that they are undone together.
 */
export async function importRun(
  sql: Sql,
  { task, plan }: Attempt,
  before: TaskProgress,
  { run, report, output, completesTask }: RunResults,
): Promise<TaskProgress> {
  const { id, pentest_id: pentestId, tool, target, created_by: username } = task;
  const { format } = tools[tool];
  const name = `${tool} scan of ${target}`;
  const importId = await keepScanOutput(sql, pentestId, username, id, { format, name, ...output });
  const author = { username, user_id: null, key_id: null, key_name: null };
  const origin = { pentestId, importId, source: format, author };

  const written = await writeReport(sql, origin, report ?? { hosts: [], warnings: [] });
  const reported = new Set(addressesIn(report));
  const again = before.checkpoint.counted.filter((address) => reported.has(address)).length;
  const result = addResult(before.result, { ...written, hosts: written.hosts - again });
  const { format: _format, import_id: _id, ...counts } = result;
  await sql`update tracker_imports set result = ${JSON.stringify(counts)}::text::jsonb where id = ${importId}`;

  let checkpoint = {
    ...before.checkpoint,
    counted: [...new Set([...before.checkpoint.counted, ...reported])],
  };
  const { piece, reach } = run;
  if (run.completed && piece && reach && plan) {
    // Hosts that timed out were not examined, although the tool reports the run as a success.
    const examined = reach.addresses.subtract(addressSetOf(addressesIn(report, (host) => host.timedOut)));
    const stage = stageOfScan(task);
    if (stage && piece.endsAddresses)
      await recordCoverage(sql, origin, stage, examined.subtract(addressSetOf(checkpoint.missed)));

    const probed = { addresses: examined, ports: reach.ports };
    const pieceProbes = probesOfPiece(task.profile, probed, report, run.startedAt);
    await recordProbes(sql, origin, pieceProbes.probes);
    checkpoint = afterPiece(checkpoint, piece, examined.size > 0n);
    checkpoint.since = Math.min(checkpoint.since ?? Infinity, pieceProbes.at);
    checkpoint.hasGaps ||= probesIn([probed]) < probesIn([piece]);
    // An earlier attempt may have had other addresses or ports for the name.
    if (completesTask && !checkpoint.hasGaps && !task.checkpoint?.since)
      await recordProbes(sql, origin, probesOfName(task.profile, plan, checkpoint.since));
  }
  await proveClosedPorts(sql, pentestId);
  return { checkpoint, result: report || before.result ? result : null };
}
