import { Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import type { Host } from '../../platform/host.ts';
import { hashPassword } from '../../sign-in/passwords.ts';
import { checkPassword, forgetFailures, throttleKey } from '../../sign-in/throttle.ts';
import type { Caller } from '../operations/caller.ts';
import { forgetWrongCodes } from '../second-factor/code-throttle.ts';
import type { PasswordInput } from './schemas.ts';
import { findUser, foldUsername, type StoredUser } from './users.ts';

type PasswordHost = Pick<Host, 'db' | 'hasher'>;

/** The user, if that is their password. Every check of a password counts towards the same limit. */
export async function userWithPassword(
  host: PasswordHost,
  address: string,
  username: string,
  password: string,
): Promise<StoredUser | undefined> {
  const user = await findUser(host.db, username);
  const key = throttleKey('tracker', foldUsername(username), address);
  return (await checkPassword(host, key, password, user?.password_hash)) ? user : undefined;
}

// Not 401, which would tell a client that its session has ended.
function wrongPassword(): Refusal {
  return new Refusal('forbidden', 'current_password is wrong');
}

export interface PasswordChange {
  oldHash: string;
  newHash: string;
}

export async function preparePasswordChange(
  host: PasswordHost,
  address: string,
  caller: Caller,
  { current_password, new_password }: PasswordInput,
): Promise<PasswordChange> {
  const user = await userWithPassword(host, address, caller.user.username, current_password);
  if (!user?.password_hash) throw wrongPassword();
  return { oldHash: user.password_hash, newHash: await hashPassword(host.hasher, new_password) };
}

/** Ends the user's other sessions. Fails if the password was reset after the old one was checked. */
export async function changePassword(
  sql: Sql,
  { user, sessionId }: Caller,
  { oldHash, newHash }: PasswordChange,
): Promise<void> {
  const { count } = await sql`
    update tracker_users set password_hash = ${newHash} where id = ${user.id} and password_hash = ${oldHash}`;
  if (count === 0) throw wrongPassword();
  await sql`delete from tracker_sessions where user_id = ${user.id} and id is distinct from ${sessionId ?? null}`;
}

/** Ends all of the user's sessions, and lets them try again at once from any address. */
export async function resetPassword(sql: Sql, user: Caller['user'], newHash: string): Promise<void> {
  await sql`update tracker_users set password_hash = ${newHash} where id = ${user.id}`;
  await sql`delete from tracker_sessions where user_id = ${user.id}`;
  await forgetFailures(sql, 'tracker', foldUsername(user.username));
  await forgetWrongCodes(sql, user.id);
}
