import { Refusal } from '../../core/refusal.ts';
import { digest, randomSecret } from '../../core/secrets.ts';
import { deleteChildren } from '../../db/batches.ts';
import { lock } from '../../db/transaction.ts';
import type { Sql } from '../../platform/db.ts';
import { forgetDetails, recordChange } from '../audit/record.ts';
import { unwantedKeys } from '../files/lifecycle.ts';
import type { Caller } from '../operations/caller.ts';
import type { Pentest } from '../operations/pentest.ts';
import { emptyPentest } from './empty.ts';
import { countOrg, countPentest, retestsOf, visibleRetests } from './preview.ts';
import type { Counts, DestroyQuery } from './schemas.ts';
import { forgetWriteUps } from './write-ups.ts';

const RECEIPT_LENGTH = 32;

interface NewRecord {
  code: string;
  counts: Counts;
  pentest_id?: number;
  reader_ids?: number[] | null;
  kept_pentest_ids?: number[];
  kept_entry_ids?: number[];
  receipt_digest?: string;
}

/** Call it after the deletion, which makes the files loose. Those of rows deleted earlier count too. */
async function keepRecord(sql: Sql, { org, user }: Caller, record: NewRecord): Promise<number> {
  const { code, counts, pentest_id = null, reader_ids = null, receipt_digest = null } = record;
  const [{ id }] = await sql<[{ id: number }]>`
    insert into tracker_destructions (
      org_id, pentest_id, code, counts, user_id, username, reader_ids, receipt_digest,
      kept_pentest_ids, kept_entry_ids, file_keys)
    values (${org.id}, ${pentest_id}, ${code}, ${JSON.stringify(counts)}::text::jsonb, ${user.id},
      ${user.username}, ${reader_ids}::bigint[], ${receipt_digest},
      ${record.kept_pentest_ids ?? []}::bigint[], ${record.kept_entry_ids ?? []}::bigint[],
      ${unwantedKeys(sql)})
    returning id`;
  return id;
}

interface Emptied {
  id: number;
  held: Counts;
}

async function empty(sql: Sql, id: number): Promise<Emptied> {
  const held = await countPentest(sql, id);
  await emptyPentest(sql, id);
  return { id, held };
}

async function destroyOne(
  sql: Sql,
  caller: Caller,
  { id, held }: Emptied,
  takeWriteUps: boolean,
): Promise<number> {
  const [{ entries, ...known }] = await sql<[Omit<NewRecord, 'counts'> & { entries: number[] }]>`
    select code, id as pentest_id, array(select id from ${retestsOf(sql, id)} r) as kept_pentest_ids,
      case when restricted then array(select user_id from tracker_pentest_members where pentest_id = ${id})
        end as reader_ids,
      array(select id from tracker_library_entries where source_pentest_id = ${id}) as entries
    from tracker_pentests where id = ${id}`;
  const counts = { ...held, write_ups: takeWriteUps ? entries.length : 0 };
  await forgetWriteUps(sql, caller.org.id, id, takeWriteUps ? entries : []);
  await forgetDetails(sql, id);
  await sql`delete from tracker_pentests where id = ${id}`;
  return keepRecord(sql, caller, { ...known, counts, kept_entry_ids: takeWriteUps ? [] : entries });
}

/** Only an archived engagement can be destroyed, so that it takes two deliberate steps. */
function requireArchived({ code, status }: Pick<Pentest, 'code' | 'status'>): void {
  if (status !== 'archived') throw new Refusal('conflict', `Archive engagement ${code} before deleting it`);
}

/** Locks the retests that go too, and refuses unless the caller could destroy each by itself. */
async function takenRetests(sql: Sql, caller: Caller, id: number): Promise<number[]> {
  await sql`select from tracker_pentests where id in ${retestsOf(sql, id)} order by id for update`;
  const retests = await visibleRetests(sql, caller, id);
  const ids = retests.map((retest) => retest.id);
  const [lowered] = await sql<{ code: string; role: string }[]>`
    select p.code, m.role from tracker_pentest_members m join tracker_pentests p on p.id = m.pentest_id
      join tracker_members o on o.org_id = m.org_id and o.user_id = m.user_id
    where p.id = any(${ids}::bigint[]) and m.user_id = ${caller.user.id} and m.role is not null
      and o.role <> 'owner'`;
  if (lowered)
    throw new Refusal('forbidden', `This needs the role admin in ${lowered.code}; yours is ${lowered.role}`);
  for (const retest of retests) requireArchived(retest);
  return ids;
}

/** Returns the id of the engagement's record. Each retest that goes with it gets its own. */
export async function destroyPentest(
  sql: Sql,
  caller: Caller,
  pentest: Pentest,
  { retests = false, write_ups = false }: DestroyQuery,
  address: string | undefined,
): Promise<number> {
  requireArchived(pentest);
  const retestIds = retests ? await takenRetests(sql, caller, pentest.id) : [];
  // All are emptied first, because the embedded database cannot split a change once an engagement is gone.
  const emptiedRetests: Emptied[] = [];
  for (const id of retestIds) emptiedRetests.push(await empty(sql, id));
  // The original goes first, while its retests can still be traced from it.
  const recordId = await destroyOne(sql, caller, await empty(sql, pentest.id), write_ups);
  for (const retest of emptiedRetests) {
    const pentestId = retest.id;
    await destroyOne(sql, caller, retest, write_ups);
    await recordChange(sql, {
      ...{ orgId: caller.org.id, pentestId, actor: caller, address, input: {}, reply: undefined },
      action: 'DELETE /pentests/{pentest_id}',
      summary: 'Destroy a retest with its original',
      path: `/api/v1/pentests/${pentestId}`,
    });
  }
  return recordId;
}

/** Returns the token of a receipt, since the caller may have no organization left to sign in to. */
export async function destroyOrg(sql: Sql, caller: Caller): Promise<string> {
  const { org } = caller;
  // With none left nobody could sign in, and set-up never opens again.
  await lock(sql, 'destroy an organization');
  if ((await sql`select from tracker_orgs where id <> ${org.id} limit 1`).length === 0) {
    throw new Refusal(
      'conflict',
      "This is the server's last organization; create another before deleting it",
    );
  }
  // Running changes lock an engagement or a membership, and then need the organization for their audit entry.
  // Taking the locks in the same order avoids a deadlock.
  const pentests = await sql<{ id: number }[]>`
    select id from tracker_pentests where org_id = ${org.id} order by id for update`;
  const counts = await countOrg(sql, org.id);
  for (const { id } of pentests) await emptyPentest(sql, id);
  await deleteChildren(sql, 'tracker_audit_log', 'org_id', [org.id]);
  // Last, because the embedded database cannot split a change once it has touched the members.
  await sql`delete from tracker_members where org_id = ${org.id}`;
  await sql`delete from tracker_orgs where id = ${org.id}`;
  const token = randomSecret(RECEIPT_LENGTH);
  await keepRecord(sql, caller, { code: org.slug, counts, receipt_digest: digest(token) });
  return token;
}
