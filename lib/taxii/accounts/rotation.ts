import type { Sql } from '../../platform/db.ts';
import { type Account, lockAccount } from './accounts.ts';
import { updateAccount } from './changes.ts';

/** Each costs a hash when a sync file has a password other than the current one. */
const MAX_RETIRED_HASHES = 5;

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
