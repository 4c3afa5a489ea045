import { quote, Refusal } from '../../core/refusal.ts';
import { isUniqueViolation } from '../../db/errors.ts';
import type { Sql } from '../../platform/db.ts';
import { forgetFailures } from '../../sign-in/throttle.ts';
import { asUuid } from '../uuid.ts';
import {
  type Account,
  type AccountRow,
  accountColumns,
  lockAccount,
  SUSPENSION_MARK,
  toAccount,
} from './accounts.ts';
import {
  checkedPermissions,
  type Permissions,
  permissionColumns,
  rightsIn,
  withoutCollections,
} from './permissions.ts';

/** Each costs a hash when a sync file has a password other than the current one. */
const MAX_RETIRED_HASHES = 5;

export type AccountChange = Partial<Pick<Account, 'is_admin' | 'permissions' | 'max_tlp' | 'suspended'>> & {
  passwordHash?: string;
};

type NewAccount = AccountChange & { username: string; passwordHash: string };

function storedHash(hash: string | null, suspended: boolean): string | null {
  return hash && suspended ? hash + SUSPENSION_MARK : hash;
}

export async function createAccount(sql: Sql, account: NewAccount): Promise<Account> {
  const {
    username,
    passwordHash,
    is_admin = false,
    permissions = {},
    max_tlp = null,
    suspended = false,
  } = account;
  const { _permissions, curates } = permissionColumns(await checkedPermissions(sql, permissions));
  try {
    const [row] = await sql<[AccountRow]>`
      insert into accounts (username, password_hash, is_admin, _permissions, curates, max_tlp, suspended)
      values (${username}, ${storedHash(passwordHash, suspended)}, ${is_admin}, ${_permissions}, ${curates},
        ${max_tlp}, ${suspended})
      returning ${accountColumns(sql)}`;
    return toAccount(row);
  } catch (error) {
    if (!isUniqueViolation(error)) throw error;
    throw new Refusal('conflict', `The username ${quote(username)} is taken`);
  }
}

/** Needs a transaction. A new password or a suspension revokes the account's tokens permanently. */
export async function updateAccount(sql: Sql, username: string, change: AccountChange): Promise<Account> {
  const held = await lockAccount(sql, username);
  const {
    passwordHash = held.passwordHash,
    is_admin = held.account.is_admin,
    permissions = held.account.permissions,
    max_tlp = held.account.max_tlp,
    suspended = held.account.suspended,
  } = change;
  const hasNewPassword = passwordHash !== held.passwordHash;
  if (hasNewPassword) await forgetFailures(sql, 'taxii', username);
  const { _permissions, curates } = permissionColumns(permissions);
  const [row] = await sql<[AccountRow]>`
    update accounts set password_hash = ${storedHash(passwordHash, suspended)}, is_admin = ${is_admin},
      _permissions = ${_permissions}, curates = ${curates}, max_tlp = ${max_tlp}, suspended = ${suspended},
      token_generation = ${held.tokenGeneration + Number(hasNewPassword || suspended)}
    where id = ${held.account.id} returning ${accountColumns(sql)}`;
  return toAccount(row);
}

/** Needs a transaction. */
export async function deleteAccount(sql: Sql, username: string): Promise<Account> {
  const { account } = await lockAccount(sql, username);
  await sql`delete from accounts where id = ${account.id}`;
  return account;
}

/** Needs a transaction. Replaces the account's rights on each given collection; an empty list revokes them. */
export async function setRights(sql: Sql, username: string, given: Permissions): Promise<Account> {
  const { permissions } = (await lockAccount(sql, username)).account;
  const wanted = Object.fromEntries(Object.entries(given).map(([key, grant]) => [asUuid(key) ?? key, grant]));
  const revoked = Object.keys(wanted).filter((key) => rightsIn(wanted[key]).length === 0);
  // A right can be revoked even if its collection no longer exists.
  const inherited = revoked.filter((key) => Object.hasOwn(permissions, key));
  const granted = await checkedPermissions(sql, withoutCollections(wanted, inherited));
  return updateAccount(sql, username, {
    permissions: withoutCollections({ ...permissions, ...granted }, revoked),
  });
}

export function parseRetiredHashes(stored: string | null): string[] {
  return JSON.parse(stored ?? '[]');
}

/** Needs a transaction. The old hash is kept, so that a sync file does not bring its password back. */
export async function rotatePassword(sql: Sql, username: string, passwordHash: string): Promise<Account> {
  const { account, passwordHash: old } = await lockAccount(sql, username);
  const [{ retired_hashes }] = await sql<[{ retired_hashes: string | null }]>`
    select retired_hashes from accounts where id = ${account.id}`;
  const retired = [...(old ? [old] : []), ...parseRetiredHashes(retired_hashes)].slice(0, MAX_RETIRED_HASHES);
  await sql`update accounts set retired_hashes = ${JSON.stringify(retired)} where id = ${account.id}`;
  return updateAccount(sql, username, { passwordHash });
}
