import { quote, Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import type { Member } from '../operations/caller.ts';

export interface StoredUser {
  id: number;
  username: string;
  /** Null for a user who has only single sign-on. */
  password_hash: string | null;
}

/** Names are unique and found in any letter case. Folded here, since a database's locale may not. */
export function foldUsername(username: string): string {
  return username.normalize('NFKC').toLowerCase();
}

export async function findUser(sql: Sql, username: string): Promise<StoredUser | undefined> {
  const [user] = await sql<StoredUser[]>`
    select id, username, password_hash from tracker_users where folded_name = ${foldUsername(username)}`;
  return user;
}

export async function requireUser(sql: Sql, username: string): Promise<Member['user']> {
  const user = await findUser(sql, username);
  if (!user) throw new Refusal('not_found', `User ${quote(username)} was not found`);
  return { id: user.id, username: user.username };
}

export async function createUser(
  sql: Sql,
  username: string,
  passwordHash: string | null,
): Promise<Member['user']> {
  const [user] = await sql<Member['user'][]>`
    insert into tracker_users (username, folded_name, password_hash)
    values (${username}, ${foldUsername(username)}, ${passwordHash})
    on conflict do nothing returning id, username`;
  if (!user) throw new Refusal('conflict', `The username ${quote(username)} is taken`);
  return user;
}

/** True until the first user exists. */
export async function needsSetup(sql: Sql): Promise<boolean> {
  return (await sql`select from tracker_users limit 1`).length === 0;
}
