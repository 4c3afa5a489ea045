import type { Fragment, Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import type { Pentest } from '../operations/pentest.ts';
import { visiblePentests } from '../operations/visibility.ts';
import type { Counts, Preview } from './schemas.ts';

async function countsIn(sql: Sql, pentestIds: Fragment): Promise<Counts> {
  const count = (table: string, condition = sql`true`): Fragment =>
    sql`(select count(*) from ${sql(`tracker_${table}`)} where pentest_id in ${pentestIds} and ${condition})`;
  const [counts] = await sql<[Counts]>`
    select ${count('assets')} as assets, ${count('ports')} as ports, ${count('observations')} as observations,
      ${count('findings')} as findings, ${count('attachments')} as attachments,
      ${count('files', sql`file_key is not null`)} as files, ${count('imports')} as imports,
      ${count('scans')} as scans, ${count('reports')} as issued_reports`;
  return counts;
}

export function countPentest(sql: Sql, id: number): Promise<Counts> {
  return countsIn(sql, sql`(${id})`);
}

export async function countOrg(sql: Sql, id: number): Promise<Counts> {
  const [own] = await sql<[Counts]>`
    select (select count(*) from tracker_pentests where org_id = ${id}) as engagements,
      (select count(*) from tracker_library_entries where org_id = ${id}) as write_ups`;
  return { ...own, ...(await countsIn(sql, sql`(select id from tracker_pentests where org_id = ${id})`)) };
}

/** A subquery of an engagement's retests and theirs, whoever may see them. */
export function retestsOf(sql: Sql, id: number): Fragment {
  return sql`(
    with recursive retests as (
      select id from tracker_pentests where retest_of = ${id}
      union select p.id from tracker_pentests p join retests r on p.retest_of = r.id)
    select id from retests)`;
}

export function visibleRetests(sql: Sql, caller: Caller, id: number): Promise<Preview['retests']> {
  return sql<Preview['retests']>`
    select id, code, name, status from tracker_pentests
    where id in ${retestsOf(sql, id)} and id in ${visiblePentests(sql, caller)} order by id`;
}

export async function previewPentest(sql: Sql, caller: Caller, { id, code }: Pentest): Promise<Preview> {
  const retests = await visibleRetests(sql, caller, id);
  const write_ups = await sql<Preview['write_ups']>`
    select id, title, source_pentest_id as pentest_id from tracker_library_entries
    where source_pentest_id = any(${[id, ...retests.map((retest) => retest.id)]}::bigint[]) order by id`;
  return { code, counts: await countPentest(sql, id), retests, write_ups };
}
