import type { Sql } from '../../../platform/db.ts';
import { type Probe, recordProbes, statedOrNow } from '../../coverage/probes.ts';
import { recordCoverage } from '../../coverage/store.ts';
import { keepScanOutput } from '../../imports/originals.ts';
import { MAX_WARNINGS, type ScannerReport } from '../../imports/scanner-report.ts';
import type { ImportResult } from '../../imports/schemas.ts';
import { writeReport } from '../../imports/write/index.ts';
import { proveClosedPorts } from '../../retests/closed-ports.ts';
import { AddressSet } from '../../values/address-set.ts';
import { addressText, parseRange, rangeText } from '../../values/addresses.ts';
import type { PlanPart } from '../guard/addresses.ts';
import type { TaskPlan } from '../guard/task.ts';
import { stageOfScan, tools } from '../tools/index.ts';
import { portsText } from '../tools/ports.ts';
import type { Attempt } from './attempt.ts';
import { afterPiece, type Checkpoint, probesIn } from './pieces.ts';
import type { Run } from './run.ts';

/**
 * What a completed piece of a task tried, and when. masscan and naabu report only what answered, so their
 * output cannot tell.
 */
function probesOfPiece(
  profile: string,
  { addresses, ports }: PlanPart,
  report: ScannerReport | undefined,
  startedAt: number,
): { probes: Probe[]; at: number } {
  const hosts = (report?.hosts ?? []).filter((host) => !host.byName);
  // No later than the piece's own sightings, or its open ports would seem to have closed since.
  const at = hosts.reduce((earliest, host) => statedOrNow(host.seenAt, earliest), startedAt);
  const targetsOf = ({ intervals }: AddressSet): Probe['targets'] =>
    intervals.map((span) => [span.first === span.last ? addressText(span.first) : rangeText(span), at]);

  // Silence on a UDP port proves nothing; nmap's report says which ones it could judge.
  if (profile === 'udp') return { probes: [], at };
  if (profile !== 'discovery')
    return { probes: [{ kind: 'tcp', ports: portsText(ports), targets: targetsOf(addresses) }], at };
  const up = new AddressSet(hosts.filter((host) => host.reachable).map((host) => parseRange(host.address)));
  return { probes: [{ kind: 'silent', ports: '', targets: targetsOf(addresses.subtract(up)) }], at };
}

/** A name was probed on the ports that every one of its addresses was probed on. */
function probesOfName(profile: string, { name, parts }: TaskPlan, at: number): Probe[] {
  if (!name || profile === 'udp' || profile === 'discovery') return [];
  const sets = parts.map(({ ports }) => new Set(ports));
  const shared = (parts[0]?.ports ?? []).filter((port) => sets.every((set) => set.has(port)));
  return shared.length > 0 ? [{ kind: 'tcp', ports: portsText(shared), targets: [[name, at]] }] : [];
}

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

function addressesOf(hosts: ScannerReport['hosts']): string[] {
  return hosts.filter((host) => !host.byName).map(({ address }) => address);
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
  const hosts = report?.hosts ?? [];
  const reported = new Set(addressesOf(hosts));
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
    const examined = reach.addresses.subtract(
      AddressSet.parse(addressesOf(hosts.filter((host) => host.timedOut))),
    );
    const stage = stageOfScan(task);
    if (stage && piece.endsAddresses)
      await recordCoverage(sql, origin, stage, examined.subtract(AddressSet.parse(checkpoint.missed)));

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
