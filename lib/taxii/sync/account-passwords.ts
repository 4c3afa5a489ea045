import type { PasswordHasher } from '../../platform/password-hasher.ts';
import { comparePassword, hashPassword } from '../../sign-in/passwords.ts';
import type { SyncFile } from './file.ts';
import type { State } from './state.ts';

export interface FilePassword {
  /** The stored hash if the account has or had this password, and otherwise a new one. */
  hash: string;
  wasKnown: boolean;
}

/** The hash of each password in the file, by username. */
export async function hashPasswords(
  hasher: PasswordHasher,
  file: SyncFile,
  state: State,
): Promise<Map<string, FilePassword>> {
  const current = new Map(state.accounts.map((account) => [account.username, account.password_hash]));

  async function hashOf(username: string, password: string): Promise<FilePassword> {
    const { lastSync, retiredHashes = [] } = state.histories.get(username) ?? {};
    for (const hash of new Set([current.get(username), lastSync?.passwordHash, ...retiredHashes])) {
      if (hash && (await comparePassword(hasher, password, hash)).matches) return { hash, wasKnown: true };
    }
    return { hash: await hashPassword(hasher, password), wasKnown: false };
  }

  const passwords = new Map<string, FilePassword>();
  // One at a time, so that people who sign in meanwhile do not queue behind the whole file.
  for (const { username, password } of file.accounts) {
    if (password !== undefined) passwords.set(username, await hashOf(username, password));
  }
  return passwords;
}
