// Joining with a password. It needs no session, which a user who has no organization left cannot get.
import { Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import type { Host } from '../../platform/host.ts';
import { codeNeeded } from '../identity/authenticate.ts';
import { userWithPassword } from '../identity/passwords.ts';
import type { StoredUser } from '../identity/users.ts';
import { spendCode } from '../second-factor/codes.ts';
import { hasSecondFactor } from '../second-factor/enrolment.ts';
import { readInvitation, requireOutsider } from './redeem.ts';
import type { OwnAccountInput } from './schemas.ts';

export interface Proof {
  user: StoredUser;
  gaveCode: boolean;
}

function wrongPassword(): Refusal {
  return new Refusal('unauthenticated', 'The username or password is wrong');
}

/** The code comes before the membership, so that a stolen password cannot agree for its owner. */
export async function proveAccount(
  host: Pick<Host, 'db' | 'hasher'>,
  address: string,
  { token, username, password, code }: OwnAccountInput,
): Promise<Proof> {
  const { org } = await readInvitation(host.db, address, token);
  const user = await userWithPassword(host, address, username, password);
  if (!user) throw wrongPassword();
  if (!(await hasSecondFactor(host.db, user.id))) return { user, gaveCode: false };
  if (!code) throw codeNeeded();
  // That mistake must not cost a recovery code.
  await requireOutsider(host.db, org, user);
  await spendCode(host.db, user.id, code, codeNeeded);
  return { user, gaveCode: true };
}

/** Fails if the password was reset, or a second factor set up, while the proof was being checked. */
export async function confirmProof(sql: Sql, { user, gaveCode }: Proof): Promise<void> {
  const unchanged = await sql`
    select from tracker_users where id = ${user.id} and password_hash = ${user.password_hash} for share`;
  if (unchanged.length === 0) throw wrongPassword();
  if (!gaveCode && (await hasSecondFactor(sql, user.id))) throw codeNeeded();
}
