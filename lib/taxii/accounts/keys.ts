import { unlessDiskFull } from '../../core/disk-full.ts';
import { quote, Refusal } from '../../core/refusal.ts';
import { digest, randomSecret } from '../../core/secrets.ts';
import { sharedRead } from '../../db/shared-reads.ts';
import type { Db, Fragment, Sql } from '../../platform/db.ts';
import { type AccountRow, accountColumns, type Holder, lockAccount, toHolder } from './accounts.ts';

const PREFIX = 'taxii_';
const SECRET_LENGTH = 43;
const KEY_SHAPE = new RegExp(`^${PREFIX}[A-Za-z0-9]{${SECRET_LENGTH}}$`);
const MAX_KEYS = 100;

export interface AccountKey {
  id: number;
  name: string;
  created_at: string;
  expires_at: string | null;
  /** Up to a minute behind. */
  last_used_at: string | null;
}

export interface NewKey {
  name: string;
  expires_at?: string | null;
}

/** The only reply that contains the key itself. */
export type IssuedKey = AccountKey & { key: string };

export function isKey(secret: string): boolean {
  return KEY_SHAPE.test(secret);
}

function keyColumns(sql: Sql): Fragment {
  const instant = (column: string): Fragment =>
    sql`to_char(${sql(column)} at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') as ${sql(column)}`;
  return sql`id, name, ${instant('created_at')}, ${instant('expires_at')}, ${instant('last_used_at')}`;
}

export async function listKeys(sql: Sql, username: string): Promise<AccountKey[]> {
  const { account } = await lockAccount(sql, username);
  return sql<AccountKey[]>`
    select ${keyColumns(sql)} from parapet_account_keys where account_id = ${account.id} order by id`;
}

/** Needs a transaction. */
export async function issueKey(
  sql: Sql,
  username: string,
  { name, expires_at = null }: NewKey,
): Promise<IssuedKey> {
  const { account } = await lockAccount(sql, username);
  const key = PREFIX + randomSecret(SECRET_LENGTH);
  const [issued] = await sql<AccountKey[]>`
    insert into parapet_account_keys (account_id, name, digest, expires_at)
    select ${account.id}::int, ${name}::text, ${digest(key)}::text, ${expires_at}::text::timestamptz
    where (select count(*) from parapet_account_keys where account_id = ${account.id}) < ${MAX_KEYS}
    returning ${keyColumns(sql)}`;
  if (!issued) throw new Refusal('conflict', `An account may have ${MAX_KEYS} keys. Revoke one first`);
  return { ...issued, key };
}

export async function revokeKey(sql: Sql, username: string, id: string): Promise<AccountKey> {
  const { account } = await lockAccount(sql, username);
  const [revoked] = await sql<AccountKey[]>`
    delete from parapet_account_keys
    where account_id = ${account.id} and id = ${/^\d{1,9}$/.test(id) ? Number(id) : null}
    returning ${keyColumns(sql)}`;
  if (!revoked) throw new Refusal('not_found', `The account ${quote(username)} has no key ${quote(id)}`);
  return revoked;
}

function isDue(sql: Sql): Fragment {
  return sql`coalesce(last_used_at < now() - interval '1 minute', true)`;
}

type KeyRow = AccountRow & { key_id: number; digest: string; name: string; is_due: boolean };

/** By a key's id or its digest. */
const readKeys = sharedRead(
  (sql, wanted: (number | string)[]) => sql<KeyRow[]>`
    select account.*, keys.id as key_id, keys.digest, keys.name, ${isDue(sql)} as is_due
    from parapet_account_keys keys,
      lateral (select ${accountColumns(sql)} from accounts where id = keys.account_id limit 1) account
    where (keys.id = any(${wanted.filter((each) => typeof each === 'number')}::bigint[])
        or keys.digest = any(${wanted.filter((each) => typeof each === 'string')}::text[]))
      and coalesce(keys.expires_at > now(), true)`,
  (rows) => new Map(rows.flatMap((row) => [row.key_id, row.digest].map((name) => [name, row] as const))),
);

/** The account of a key that is still valid. `last_used_at` is updated at most once a minute. */
export async function findKeyHolder(
  db: Db,
  by: { key: string } | { id: number },
): Promise<Holder | undefined> {
  const wanted = 'key' in by ? digest(by.key) : by.id;
  const row = (await readKeys(db, wanted)).get(wanted);
  if (!row) return undefined;
  if (row.is_due)
    await db`update parapet_account_keys set last_used_at = now() where id = ${row.key_id} and ${isDue(db)}`.catch(
      unlessDiskFull,
    );
  const holder = toHolder(row);
  return { ...holder, account: { ...holder.account, key: { id: row.key_id, name: row.name } } };
}
