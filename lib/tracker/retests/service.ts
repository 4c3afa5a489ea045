import { inBatches, selectColumn } from '../../db/batches.ts';
import type { Sql } from '../../platform/db.ts';
import { copyAssignments } from '../assignments/assign.ts';
import type { PentestChanges } from '../engagements/schemas.ts';
import { createPentest, freeCode } from '../engagements/service.ts';
import type { Pentest } from '../operations/pentest.ts';
import { preserveExcludedAddresses } from '../scope/kept-out.ts';
import { copyFindings, type StagedEvidence } from './findings.ts';

const MAX_NAME_LENGTH = 300;
const NAME_ENDING = ' (retest)';

function retestName(name: string): string {
  if (name.endsWith(NAME_ENDING)) return name;
  return name.slice(0, MAX_NAME_LENGTH - NAME_ENDING.length).replace(/\p{Surrogate}$/u, '') + NAME_ENDING;
}

/** Reachability is not copied, because the retest has not seen the assets yet. */
async function copyScope(sql: Sql, from: number, to: number): Promise<void> {
  const batchesOf = async (table: string): Promise<Iterable<number[]>> =>
    inBatches(
      (await selectColumn(sql, sql`select id from ${sql(table)} where pentest_id = ${from}`)).sort(
        (a, b) => a - b,
      ),
    );
  for (const ids of await batchesOf('tracker_ip_ranges'))
    await sql`
      insert into tracker_ip_ranges (pentest_id, cidr, first_address, last_address, label, scope, notes)
      select ${to}, cidr, first_address, last_address, label, scope, notes
      from tracker_ip_ranges where id = any(${ids}::bigint[]) order by id`;
  // An undo knows a copy by its having the retest's own time.
  for (const ids of await batchesOf('tracker_assets'))
    await sql`
      insert into tracker_assets (pentest_id, kind, value, host, address, scope, effective_scope, scope_turn, notes, created_at)
      select ${to}, kind, value, host, address, scope, effective_scope, scope_turn, notes,
        (select created_at from tracker_pentests where id = ${to})
      from tracker_assets where id = any(${ids}::bigint[]) order by id`;
  for (const ids of await batchesOf('tracker_aliases'))
    await sql`
      insert into tracker_aliases (pentest_id, asset_id, value)
      select ${to}, (
        select id from tracker_assets
        where pentest_id = ${to} and value = (select value from tracker_assets where id = alias.asset_id)), value
      from tracker_aliases alias where id = any(${ids}::bigint[]) order by id`;
  await preserveExcludedAddresses(sql, from, to);
}

/** Leaves room for a number at the end. */
function retestCode(code: string): string {
  return `${[...code.replace(/-RT(-\d+)?$/, '')].slice(0, 28).join('')}-RT`;
}

export async function openRetest(
  sql: Sql,
  orgId: number,
  original: Pentest,
  given: PentestChanges,
  evidence: StagedEvidence,
): Promise<Pentest> {
  const { client, description, time_zone, scan_windows, excluded_ports, review_required } = original;
  // Locks the organization, so that concurrent retests do not pick the same code.
  await sql`select from tracker_orgs where id = ${orgId} for no key update`;
  const retest = await createPentest(sql, orgId, {
    ...{ client, description, time_zone, scan_windows, excluded_ports, review_required, scans_paused: true },
    restricted: original.restricted,
    ...given,
    fields: { ...original.fields, ...given.fields },
    name: given.name ?? retestName(original.name),
    code: given.code ?? (await freeCode(sql, orgId, retestCode(original.code))),
  });
  // Numbering carries on, so that no ref of the original is given again, whatever the codes become.
  await sql`
    update tracker_pentests p
    set retest_of = o.id, instructions = o.instructions, last_finding_number = o.last_finding_number,
      last_result_number = o.last_result_number, report_template_id = o.report_template_id,
      standard_template = o.standard_template
    from tracker_pentests o where p.id = ${retest.id} and o.id = ${original.id}`;
  await copyAssignments(sql, original.id, retest.id);
  await copyScope(sql, original.id, retest.id);
  await copyFindings(sql, original.id, retest.id, evidence);
  return { ...retest, retest_of: original.id };
}
