import type { Fragment, Sql } from '../../platform/db.ts';

const DELETE_BATCH_ROWS = 5000;
/** Anyone can cause these entries, so their number is limited as well as their age. */
const MAX_FAILED_SIGN_INS = 100_000;

async function forgetEntries(sql: Sql, keys: Fragment): Promise<void> {
  for (let count = DELETE_BATCH_ROWS; count === DELETE_BATCH_ROWS; ) {
    ({ count } = await sql`delete from parapet_audit where (at, id) in (${keys} limit ${DELETE_BATCH_ROWS})`);
  }
}

/** Zero days means no limit of age. */
export async function forgetOldAudit(sql: Sql, days: number): Promise<void> {
  await forgetEntries(
    sql,
    sql`
      select at, id from parapet_audit where action = 'sign_in.failed'
      order by at desc, id desc offset ${MAX_FAILED_SIGN_INS}`,
  );
  if (days === 0) return;
  const oldest = sql`now() - ${days}::int * interval '1 day'`;
  await forgetEntries(sql, sql`select at, id from parapet_audit where at < ${oldest}`);
  await sql`delete from parapet_polls where last_polled_at < ${oldest}`;
  await sql`delete from parapet_credential_uses where last_used_at < ${oldest}`;
}
