import { quote, Refusal } from '../../core/refusal.ts';
import { sharedRead } from '../../db/shared-reads.ts';
import { isStorable } from '../../formats/input/fields.ts';
import type { Db, Fragment, Sql } from '../../platform/db.ts';
import { secondsThrottled } from '../../sign-in/throttle.ts';
import type { TlpName } from '../tlp/levels.ts';
import {
  grants,
  type PermissionColumns,
  type Permissions,
  permissionsIn,
  type Right,
} from './permissions.ts';

export interface Account {
  id: number;
  username: string;
  is_admin: boolean;
  permissions: Permissions;
  /** Null means all. */
  max_tlp: TlpName | null;
  suspended: boolean;
  /** The key that a caller signed in with, directly or through a token. */
  key?: { id: number; name: string };
}

export type StoredAccount = Account & { password_hash: string | null };

export interface AccountRow extends PermissionColumns {
  id: number;
  username: string;
  is_admin: boolean | null;
  max_tlp: TlpName | null;
  suspended: boolean | null;
  password_hash: string | null;
  token_generation: number | null;
}

/** An account, and what its credentials are checked against. */
export interface Holder {
  account: Account;
  passwordHash: string | null;
  /** Incremented to revoke all of the account's tokens. */
  tokenGeneration: number;
}

/** Appended to a suspended account's hash, so that no password matches it in OpenTAXII either. */
export const SUSPENSION_MARK = '!';

export function accountColumns(sql: Sql): Fragment {
  return sql`
    accounts.id, username, is_admin, _permissions, curates, max_tlp, suspended, token_generation,
    rtrim(password_hash, ${SUSPENSION_MARK}) as password_hash`;
}

export function toAccount(row: AccountRow): Account {
  return {
    id: row.id,
    username: row.username,
    is_admin: row.is_admin === true,
    permissions: permissionsIn(row),
    max_tlp: row.max_tlp,
    suspended: row.suspended === true,
  };
}

export function toHolder(row: AccountRow): Holder {
  return {
    account: toAccount(row),
    passwordHash: row.password_hash,
    tokenGeneration: row.token_generation ?? 0,
  };
}

/** Whether the account has a right on a collection, given by TAXII 1 name or TAXII 2 UUID. */
export function hasRight(account: Account | undefined, collection: string, right: Right): boolean {
  return account !== undefined && (account.is_admin || grants(account.permissions[collection], right));
}

const readById = sharedRead(
  (sql, ids: number[]) =>
    sql<AccountRow[]>`select ${accountColumns(sql)} from accounts where id = any(${ids}::bigint[])`,
  (rows) => new Map(rows.map((row) => [row.id, row])),
);

export async function findHolder(db: Db, id: number): Promise<Holder | undefined> {
  const row = (await readById(db, id)).get(id);
  return row && toHolder(row);
}

const readByName = sharedRead(
  (sql, asked: [throttleKey: string, username: string | null][]) => {
    const names = new Map(asked);
    return sql<(AccountRow & { throttle_key: string; seconds: number | null })[]>`
      select account.*, throttle_key, ${secondsThrottled(sql, sql`throttle_key`)} as seconds
      from unnest(${[...names.keys()]}::text[], ${[...names.values()]}::text[]) asked (throttle_key, name)
      left join lateral (
        select ${accountColumns(sql)} from accounts where username = asked.name limit 1) account on true`;
  },
  (rows) => new Map(rows.map((row) => [row.throttle_key, row])),
);

/** All that a password check needs. The holder is undefined if there is none of that name. */
export async function findSignInRecord(
  db: Db,
  username: string,
  throttleKey: string,
): Promise<{ holder: Holder | undefined; secondsThrottled: number | null }> {
  const row = (await readByName(db, [throttleKey, isStorable(username) ? username : null])).get(throttleKey);
  return {
    holder: row && row.id !== null ? toHolder(row) : undefined,
    secondsThrottled: row?.seconds ?? null,
  };
}

export async function listAccounts(sql: Sql): Promise<Account[]> {
  return (await listAccountsWithHashes(sql)).map(({ password_hash, ...account }) => account);
}

export async function listAccountsWithHashes(sql: Sql): Promise<StoredAccount[]> {
  const rows = await sql<AccountRow[]>`select ${accountColumns(sql)} from accounts order by id`;
  return rows.map((row) => ({ ...toAccount(row), password_hash: row.password_hash }));
}

/** Refuses an unknown name. In a transaction, the row stays locked until the end. */
export async function lockAccount(sql: Sql, username: string): Promise<Holder> {
  const [row] = await sql<AccountRow[]>`
    select ${accountColumns(sql)} from accounts
    where username = ${isStorable(username) ? username : null} for no key update`;
  if (!row) throw new Refusal('not_found', `There is no account named ${quote(username)}`);
  return toHolder(row);
}
