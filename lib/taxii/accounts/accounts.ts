import { isUniqueViolation } from '../../db/errors.ts';
import type { RoundTrip } from '../../db/round-trip.ts';
import { quote, Refusal } from '../../http/errors.ts';
import { isStorable } from '../../http/fields.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { secondsThrottled } from '../../sign-in/throttle.ts';
import type { TlpName } from '../tlp/levels.ts';
import { asUuid } from '../uuid.ts';
import {
  checkedPermissions,
  grants,
  type Permissions,
  parsePermissions,
  type Right,
  withoutCollections,
} from './permissions.ts';

export interface Account {
  id: number;
  username: string;
  is_admin: boolean;
  permissions: Permissions;
  /** Null means all. */
  max_tlp: TlpName | null;
}

export type StoredAccount = Account & { password_hash: string | null };

export type NewAccount = Pick<Account, 'username' | 'is_admin' | 'permissions'> &
  Partial<Pick<Account, 'max_tlp'>> & { passwordHash: string };

interface AccountRow {
  id: number;
  username: string;
  is_admin: boolean | null;
  _permissions: string | null;
  max_tlp: TlpName | null;
}

/** All that a password check needs. The account is undefined if there is none of that name. */
export interface SignInRecord {
  account: Account | undefined;
  passwordHash: string | null;
  secondsThrottled: number | null;
}

function accountColumns(sql: Sql): Fragment {
  return sql`id, username, is_admin, _permissions, max_tlp`;
}

function toAccount({ id, username, is_admin, _permissions, max_tlp }: AccountRow): Account {
  return { id, username, is_admin: is_admin === true, permissions: parsePermissions(_permissions), max_tlp };
}

/** Whether the account has a right on a collection, given by TAXII 1 name or TAXII 2 UUID. */
export function hasRight(account: Account | undefined, collection: string, right: Right): boolean {
  return account !== undefined && (account.is_admin || grants(account.permissions[collection], right));
}

export async function findAccount(trip: RoundTrip, id: number): Promise<Account | undefined> {
  const { sql } = trip;
  const [row] = await trip.send(
    sql<AccountRow[]>`select ${accountColumns(sql)} from accounts where id = ${id}::bigint`,
  );
  return row && toAccount(row);
}

export async function findSignInRecord(
  trip: RoundTrip,
  username: string | null,
  throttleKey: string,
): Promise<SignInRecord> {
  const { sql } = trip;
  const [row] = await trip.send(sql<[AccountRow & { password_hash: string | null; seconds: number | null }]>`
    select ${accountColumns(sql)}, password_hash, seconds
    from (select ${secondsThrottled(sql, throttleKey)} as seconds) throttle
    left join accounts on username = ${username}`);
  return {
    account: row.id === null ? undefined : toAccount(row),
    passwordHash: row.password_hash,
    secondsThrottled: row.seconds,
  };
}

export async function listAccounts(sql: Sql): Promise<Account[]> {
  const rows = await sql<AccountRow[]>`select ${accountColumns(sql)} from accounts order by id`;
  return rows.map(toAccount);
}

export async function createAccount(sql: Sql, account: NewAccount): Promise<Account> {
  const permissions = await checkedPermissions(sql, account.permissions);
  try {
    const [row] = await sql<[AccountRow]>`
      insert into accounts (username, password_hash, is_admin, _permissions, max_tlp)
      values (${account.username}, ${account.passwordHash}, ${account.is_admin}, ${JSON.stringify(permissions)},
        ${account.max_tlp ?? null})
      returning ${accountColumns(sql)}`;
    return toAccount(row);
  } catch (error) {
    if (!isUniqueViolation(error)) throw error;
    throw new Refusal('conflict', `An account named ${quote(account.username)} already exists`);
  }
}

export async function listAccountsWithHashes(sql: Sql): Promise<StoredAccount[]> {
  const rows = await sql<(AccountRow & { password_hash: string | null })[]>`
    select ${accountColumns(sql)}, password_hash from accounts order by id`;
  return rows.map((row) => ({ ...toAccount(row), password_hash: row.password_hash }));
}

/** Runs a statement that returns the named account's row, and refuses if there is none. */
async function onAccount(
  sql: Sql,
  username: string,
  statement: (isNamed: Fragment) => Promise<AccountRow[]>,
): Promise<Account> {
  const [row] = isStorable(username) ? await statement(sql`username = ${username}`) : [];
  if (!row) throw new Refusal('not_found', `There is no account named ${quote(username)}`);
  return toAccount(row);
}

export function updateAccount(
  sql: Sql,
  username: string,
  { passwordHash, is_admin, permissions, max_tlp }: Partial<Omit<NewAccount, 'username'>>,
): Promise<Account> {
  return onAccount(
    sql,
    username,
    (isNamed) => sql<AccountRow[]>`
      update accounts set password_hash = coalesce(${passwordHash ?? null}, password_hash),
        is_admin = coalesce(${is_admin ?? null}, is_admin),
        max_tlp = ${max_tlp === undefined ? sql`max_tlp` : max_tlp},
        _permissions = coalesce(${permissions ? JSON.stringify(permissions) : null}, _permissions)
      where ${isNamed} returning ${accountColumns(sql)}`,
  );
}

export function deleteAccount(sql: Sql, username: string): Promise<Account> {
  return onAccount(
    sql,
    username,
    (isNamed) => sql<AccountRow[]>`delete from accounts where ${isNamed} returning ${accountColumns(sql)}`,
  );
}

/** Needs a transaction. Replaces the account's rights on one collection; an empty list revokes them. */
export async function setRights(
  sql: Sql,
  username: string,
  collection: string,
  rights: Right[],
): Promise<Account> {
  const { permissions } = await onAccount(
    sql,
    username,
    (isNamed) => sql<AccountRow[]>`select ${accountColumns(sql)} from accounts where ${isNamed} for update`,
  );
  const key = asUuid(collection) ?? collection;
  // An inherited right on a collection that is gone can still be revoked.
  const isRevoked = rights.length === 0 && Object.hasOwn(permissions, key);
  const granted = isRevoked ? {} : await checkedPermissions(sql, { [key]: rights });
  return updateAccount(sql, username, {
    permissions: rights.length > 0 ? { ...permissions, ...granted } : withoutCollections(permissions, [key]),
  });
}
