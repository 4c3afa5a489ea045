import type { Sql } from '../../platform/db.ts';
import type { AuditQuery, CredentialUse } from './replies.ts';

/** Keeps the later of each stored use and its new one. Needs the lock of `Activity`. */
export async function noteCredentialUses(sql: Sql, uses: CredentialUse[]): Promise<void> {
  if (uses.length === 0) return;
  const same = `u.account_id = n.account_id and u.credential = n.credential
    and coalesce(u.key_name, '') = coalesce(n.key_name, '')`;
  await sql`
    with seen as (
      select * from json_populate_recordset(null::parapet_credential_uses, ${JSON.stringify(uses)}::text::json)
    ), renewed as (
      update parapet_credential_uses u
      set username = n.username, address = n.address, protocol = n.protocol, last_used_at = n.last_used_at
      from seen n where ${sql.unsafe(same)} and n.last_used_at >= u.last_used_at
    )
    insert into parapet_credential_uses
    select * from seen n where not exists (select from parapet_credential_uses u where ${sql.unsafe(same)})`;
}

/** The latest first. */
export function listCredentialUses(sql: Sql, { account }: AuditQuery): Promise<CredentialUse[]> {
  return sql<CredentialUse[]>`
    select * from parapet_credential_uses where ${account === undefined ? sql`true` : sql`username = ${account}`}
    order by last_used_at desc, username`;
}
