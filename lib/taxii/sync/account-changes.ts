import type { PasswordHasher } from '../../platform/password-hasher.ts';
import { hashPassword, verifyPassword } from '../../sign-in/passwords.ts';
import { createAccount, updateAccount } from '../accounts/accounts.ts';
import { normalisePermissions, samePermissions } from '../accounts/permissions.ts';
import type { Change } from './change.ts';
import type { SyncFile } from './file.ts';
import type { State } from './state.ts';

/** By username, a hash of each password in the file: the stored one where it still matches. */
export async function hashPasswords(
  hasher: PasswordHasher,
  file: SyncFile,
  state: State,
): Promise<Map<string, string>> {
  const stored = new Map(state.accounts.map((account) => [account.username, account.password_hash]));
  const hashes = new Map<string, string>();
  // One at a time, so that people who sign in meanwhile do not queue behind the whole file.
  for (const { username, password } of file.accounts) {
    if (password === undefined) continue;
    const held = stored.get(username);
    const matches = held && (await verifyPassword(hasher, password, held));
    hashes.set(username, matches ? held : await hashPassword(hasher, password));
  }
  return hashes;
}

export function* accountChanges(
  file: SyncFile,
  state: State,
  hashes: Map<string, string>,
): Generator<Change> {
  const kind = 'account';
  const stored = new Map(state.accounts.map((account) => [account.username, account]));
  for (const { username: name, is_admin = false, permissions: given } of file.accounts) {
    const [held, passwordHash] = [stored.get(name), hashes.get(name)];
    const permissions = given && normalisePermissions(given);
    if (held) {
      const differs = {
        password: passwordHash !== undefined && passwordHash !== held.password_hash,
        is_admin: is_admin !== held.is_admin,
        permissions: permissions !== undefined && !samePermissions(permissions, held.permissions),
      };
      const keys = Object.entries(differs).flatMap(([key, changed]) => (changed ? key : []));
      const apply: Change['apply'] = (sql) =>
        updateAccount(sql, name, { passwordHash, is_admin, permissions });
      if (keys.length > 0) yield { kind, name, action: 'updated', keys, apply };
    } else if (passwordHash) {
      const account = { username: name, passwordHash, is_admin, permissions: permissions ?? {} };
      yield { kind, name, action: 'created', apply: (sql) => createAccount(sql, account) };
    }
  }
  for (const { id, username } of file.prune_accounts ? state.absent.accounts : []) {
    yield {
      kind,
      name: username ?? '',
      action: 'deleted',
      apply: (sql) => sql`delete from accounts where id = ${id}`,
    };
  }
}
