import type { Sql } from '../../platform/db.ts';
import { parseRetiredHashes } from '../accounts/changes.ts';
import type { Permissions } from '../accounts/permissions.ts';
import type { AccountEntry } from './schema.ts';

/** An account as the last sync file had it, to tell an edit of the file from a change by command. */
export interface LastSync extends Partial<Pick<AccountEntry, 'is_admin' | 'max_tlp' | 'suspended'>> {
  passwordHash?: string;
  permissions?: Permissions;
}

export interface AccountHistory {
  lastSync: LastSync;
  retiredHashes: string[];
}

/** By username. */
export async function readHistories(sql: Sql): Promise<Map<string, AccountHistory>> {
  const rows = await sql<{ username: string; last_sync: string | null; retired_hashes: string | null }[]>`
    select username, last_sync, retired_hashes from accounts`;
  return new Map(
    rows.map(({ username, last_sync, retired_hashes }) => [
      username,
      { lastSync: JSON.parse(last_sync ?? '{}'), retiredHashes: parseRetiredHashes(retired_hashes) },
    ]),
  );
}

export async function saveLastSyncs(
  sql: Sql,
  accounts: { username: string; lastSync: LastSync }[],
): Promise<void> {
  const texts = accounts.map(({ lastSync }) => JSON.stringify(lastSync));
  await sql`
    update accounts set last_sync = given.last_sync
    from unnest(${accounts.map(({ username }) => username)}::text[], ${texts}::text[]) given (username, last_sync)
    where accounts.username = given.username and accounts.last_sync is distinct from given.last_sync`;
}
