import { z } from 'zod';
import { Refusal } from '../../../core/refusal.ts';
import { readByIndexes } from '../../../db/planner.ts';
import { word } from '../../../formats/input/fields.ts';
import type { Sql } from '../../../platform/db.ts';
import { commaList, listQuery, type Page } from '../../operations/lists.ts';
import { findingStatuses } from '../../vocabularies.ts';
import { locationsOf } from '../place-conditions.ts';
import { findingSchema } from '../schemas.ts';
import { findingOrder } from '../selection.ts';
import type { Candidate } from './candidate.ts';
import { suggestGroups } from './suggest.ts';

const MAX_CANDIDATES = 10_000;
/** Of one finding. They are only compared, to tell whether two findings are at the same place. */
const LOCATIONS_COMPARED = 100;

const memberSchema = findingSchema.pick({
  id: true,
  ref: true,
  title: true,
  severity: true,
  status: true,
  source: true,
});
type Member = z.output<typeof memberSchema>;

export const groupSchema = z
  .object({
    reason: z.enum(['product', 'cve', 'flaw']),
    label: z.string(),
    findings: z.array(memberSchema).describe('The one to merge the others into comes first'),
  })
  .meta({ id: 'FindingGroup' });

export const groupQuery = listQuery.extend({
  status: commaList(word(findingStatuses)).describe('The default is draft and open'),
});

export async function listGroups(
  sql: Sql,
  pentestId: number,
  { status = ['draft', 'open'], page, page_size }: z.output<typeof groupQuery>,
): Promise<Page<z.output<typeof groupSchema>>> {
  const rows = await readByIndexes(
    sql,
    sql<(Member & Candidate)[]>`
    select id, ref, title, severity, status, source, cwe, "references", ${locationsOf(sql, LOCATIONS_COMPARED)} as locations
    from tracker_findings f where pentest_id = ${pentestId} and deleted_at is null and status = any(${status}::text[])
    order by status = 'draft', ${findingOrder(sql, { sort: '-severity' })} limit ${MAX_CANDIDATES + 1}`,
  );
  if (rows.length > MAX_CANDIDATES)
    throw new Refusal(
      'too_large',
      `Groups are suggested among at most ${MAX_CANDIDATES} findings; triage some first, or filter by status`,
    );
  const members = new Map(rows.map(({ cwe, references, locations, ...member }) => [member.id, member]));
  const groups = suggestGroups(rows);
  const items = groups.slice((page - 1) * page_size, page * page_size).map(({ reason, label, ids }) => ({
    reason,
    label,
    findings: ids.map((id) => members.get(id) as Member),
  }));
  return { items, total: groups.length, page, page_size };
}
