import { Refusal } from '../../core/refusal.ts';
import { digest } from '../../core/secrets.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import { type Page, selectPage } from '../operations/lists.ts';
import { atLeast } from '../operations/roles.ts';
import { hiddenDestroyed, visiblePentests } from '../operations/visibility.ts';
import { describeLeft, type Leftovers } from './leftovers.ts';
import type { Destruction, DestructionQuery } from './schemas.ts';

type Row = Omit<Destruction, 'left'> & Leftovers;

/** What was kept is counted when the record is read, since it may have been destroyed since. */
function recordColumns(sql: Sql, caller: Caller | undefined): Fragment {
  return sql`
    id, case when pentest_id is null then 'organization' else 'engagement' end as kind, org_id, pentest_id,
    code, counts, username as destroyed_by, destroyed_at, finished_at, waiting_for,
    database, tables_not_rewritten, statistics_left,
    (select count(*) from tracker_loose_files where key = any(file_keys)) as files,
    (select count(*) from tracker_library_entries e where e.id = any(kept_entry_ids)) as write_ups,
    (select count(*) from tracker_pentests p where p.id = any(kept_pentest_ids)
      ${caller ? sql`and p.id in ${visiblePentests(sql, caller)}` : sql``}) as retests`;
}

function toRecord(row: Row): Destruction {
  const { database, tables_not_rewritten, statistics_left, files, write_ups, retests, ...record } = row;
  return { ...record, left: describeLeft(row) };
}

/** Admins read their organization's. Whoever destroyed an organization reads its records from any other. */
function readableBy(sql: Sql, caller: Caller): Fragment {
  const { org, user, key, role } = caller;
  return sql`(
    (${atLeast(role, 'admin')} and org_id = ${org.id} and pentest_id not in ${hiddenDestroyed(sql, caller)})
    or (${!key} and org_id in (
      select org_id from tracker_destructions where pentest_id is null and user_id = ${user.id})))`;
}

/** Without a caller it lists every organization's, for the operator. */
export async function listRecords(
  sql: Sql,
  caller: Caller | undefined,
  query: DestructionQuery,
): Promise<Page<Destruction>> {
  const { id, code } = query;
  const page = await selectPage<Row>(sql, query, {
    columns: recordColumns(sql, caller),
    from: sql`tracker_destructions`,
    where: [caller ? readableBy(sql, caller) : sql`true`, id && sql`id = ${id}`, code && sql`code = ${code}`],
    order: sql`id desc`,
  });
  return { ...page, items: page.items.map(toRecord) };
}

export async function getRecord(sql: Sql, caller: Caller | undefined, id: number): Promise<Destruction> {
  const [record] = (await listRecords(sql, caller, { id, page: 1, page_size: 1 })).items;
  if (!record) throw new Refusal('not_found', `Record of destruction ${id} was not found`);
  return record;
}

export async function getByReceipt(sql: Sql, token: string): Promise<Destruction> {
  const [row] = await sql<Row[]>`
    select ${recordColumns(sql, undefined)} from tracker_destructions where receipt_digest = ${digest(token)}`;
  if (!row) throw new Refusal('not_found', 'No record of destruction has this token');
  return toRecord(row);
}
