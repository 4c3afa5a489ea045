import { lock, transaction } from '../db/transaction.ts';
import type { Sql } from '../platform/db.ts';
import { type HostOptions, withHostDefaults } from '../platform/host.ts';
import { comparePassword, hashPassword } from '../sign-in/passwords.ts';
import { createAccount } from './accounts/changes.ts';
import type { PresentedCredentials } from './accounts/credentials.ts';
import { createApiRoot } from './v2/api-roots.ts';
import { createCollection } from './v2/collections.ts';

export async function isUnused(sql: Sql): Promise<boolean> {
  const [{ unused }] = await sql<[{ unused: boolean }]>`
    select not exists (select from opentaxii_api_root) and not exists (select from accounts) as unused`;
  return unused;
}

/**
 * Gives a database with no root and no account a first root, collection and administrator. Returns that
 * account if `password` opens it, also when an earlier call made it.
 */
export async function seedTaxii(
  options: HostOptions,
  password: string,
): Promise<PresentedCredentials | undefined> {
  const { db, hasher } = withHostDefaults(options);
  const username = 'admin';
  if (!(await isUnused(db))) {
    const [account] = await db<{ password_hash: string | null }[]>`
      select password_hash from accounts where username = ${username}`;
    const { matches } = await comparePassword(hasher, password, account?.password_hash);
    return matches ? { username, password } : undefined;
  }

  const passwordHash = await hashPassword(hasher, password);
  return transaction(db, async (sql) => {
    await lock(sql, 'taxii seed');
    if (!(await isUnused(sql))) return undefined;
    const root = await createApiRoot(sql, { title: 'Default', default: true, is_public: false });
    await createCollection(sql, root.id, {
      title: 'Intelligence',
      alias: 'intel',
      is_public: false,
      is_public_write: false,
    });
    await createAccount(sql, { username, passwordHash, is_admin: true, permissions: {} });
    return { username, password };
  });
}
