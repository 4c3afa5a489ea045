import { Refusal } from '../../../core/refusal.ts';
import { collectBatches, selectColumn } from '../../../db/batches.ts';
import { claim } from '../../../db/pieces.ts';
import type { Sql } from '../../../platform/db.ts';
import { engagementAreas } from '../../engagements/pieces.ts';
import { authorOf } from '../../findings/author.ts';
import type { Caller } from '../../operations/caller.ts';
import { found } from '../../operations/resources.ts';
import { hiddenPentests } from '../../operations/visibility.ts';
import { proveClosedPorts } from '../../retests/closed-ports.ts';
import { preserveExcludedAddresses } from '../../scope/kept-out.ts';
import type { KeptImport, UndoResult } from '../schemas.ts';
import { undoFindings } from './findings.ts';
import { undoInventory } from './inventory.ts';
import type { Undo } from './outcome.ts';
import { placesOfImport } from './places.ts';
import { claimFindings } from './untraced-findings.ts';
import { claimInventory } from './untraced-inventory.ts';
import type { EarlierFiles } from './untraced-reading.ts';

const UNTRACED_LEAVES =
  'This import is older than the record of what each import brings, so its original was read again. That leaves: ' +
  "the reachability that it gave to assets which were there before, a draft's severity that it raised, " +
  'what it added to observations that others have too, evidence that a person has reworded, ' +
  'and what a retest knows to have been probed where the report gives no time.';

async function claimUntraced(undo: Undo, { own, others, unreadable }: EarlierFiles): Promise<void> {
  const { notes } = undo.result;
  if (!own) {
    notes.push(
      'Its original is missing or cannot be read, so only the assets that it created were looked at.',
    );
    return;
  }
  await claimInventory(undo, own, others);
  await claimFindings(undo, own, others);
  notes.push(UNTRACED_LEAVES);
  if (unreadable > 0)
    notes.push(
      `${unreadable} of the engagement's other files could not be read. What they shared with this one is gone too.`,
    );
}

/** Locks every retest that may hold the import's evidence, even if it is archived or its original was destroyed. */
async function lockRetests(sql: Sql, pentestId: number, importId: number): Promise<number[]> {
  const holders = await collectBatches(await placesOfImport(sql, importId), (ids) =>
    selectColumn(
      sql,
      sql`select distinct pentest_id from tracker_occurrences where id = any(${ids}::bigint[]) and pentest_id <> ${pentestId}`,
    ),
  );
  const retests = await sql<{ id: number }[]>`
    with recursive later as (
      select id from tracker_pentests where retest_of = ${pentestId}
      union select unnest(${[...new Set(holders)]}::bigint[])
      union select p.id from later join tracker_pentests p on p.retest_of = later.id)
    select id from tracker_pentests where id in (select id from later) order by id for no key update`;
  return retests.map(({ id }) => id);
}

async function dropScanOutput(sql: Sql, taskId: number): Promise<void> {
  const { count } = await sql`
    update tracker_scan_tasks set output_size = null, result = null
    where id = ${taskId} and status not in ('queued', 'running')`;
  if (count === 0) throw new Refusal('conflict', `Task ${taskId} has not finished; cancel its scan first`);
  await sql`delete from tracker_scan_outputs where task_id = ${taskId}`;
}

/** Removes everything that only this import brought, and restores what it overwrote. */
export async function undoImport(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  importId: number,
  earlier: EarlierFiles | undefined,
): Promise<UndoResult> {
  const rows = await sql<Pick<KeptImport, 'id' | 'name' | 'format' | 'task_id'>[]>`
    select id, name, format, task_id from tracker_imports where id = ${importId}`;
  const { task_id, ...named } = found(rows, 'import', importId);
  const nothing = { assets: 0, ports: 0, observations: 0, findings: 0 };
  const result = {
    ...named,
    removed: { ...nothing, occurrences: 0 },
    restored: nothing,
    kept: [],
    kept_total: 0,
    notes: [],
  };
  const retestIds = await lockRetests(sql, pentestId, importId);
  claim(sql, engagementAreas(caller.org.id, retestIds));
  const hidden = await sql<{ id: number }[]>`
    select id from ${hiddenPentests(sql, caller)} hidden where id = any(${retestIds}::bigint[])`;
  const undo: Undo = {
    sql,
    author: authorOf(caller),
    pentestId,
    importId,
    retestIds,
    hiddenIds: hidden.map(({ id }) => id),
    result,
  };

  await preserveExcludedAddresses(sql, pentestId);
  if (task_id !== null) await dropScanOutput(sql, task_id);
  if (earlier) await claimUntraced(undo, earlier);
  await undoFindings(undo);
  await undoInventory(undo);
  // Its coverage, probes and original go with it.
  await sql`delete from tracker_imports where id = ${importId}`;

  // Without an original nothing can be proved again, and a proof may have come from this import.
  await sql`
    update tracker_occurrences set proof = null where pentest_id = ${pentestId} and proof is not null
      and (select retest_of is null from tracker_pentests where id = ${pentestId})`;
  for (const id of [pentestId, ...undo.retestIds]) await proveClosedPorts(sql, id);
  return result;
}
