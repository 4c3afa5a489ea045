import type { Settings } from '../../config/settings.ts';
import { quote, Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import { members } from '../identity/authenticate.ts';
import { holdMembership } from '../identity/sessions.ts';
import type { Caller, Member } from '../operations/caller.ts';
import type { Person } from './person.ts';
import { requireProvider } from './provider.ts';
import type { Account } from './schemas.ts';

type User = Caller['user'];
type Identity = Omit<Person, 'suggestedName'>;

export async function getAccount(sql: Sql, settings: Settings, user: User): Promise<Account> {
  const issuer = settings.oidc.issuer ? requireProvider(settings).issuer : null;
  const [linked = null] = await sql<NonNullable<Account['linked']>[]>`
    select issuer, subject, label, created_at from tracker_user_identities
    where user_id = ${user.id} and issuer = ${issuer}`;
  const withPassword = await sql`
    select from tracker_users where id = ${user.id} and password_hash is not null`;
  return { has_password: withPassword.length > 0, linked };
}

/** The row stays locked, so that an unlinking either comes first or ends the session that follows. */
export async function userOf(sql: Sql, { issuer, subject, label }: Identity): Promise<User | undefined> {
  const [user] = await sql<User[]>`
    update tracker_user_identities i set label = coalesce(${label}, i.label) from tracker_users u
    where issuer = ${issuer} and subject = ${subject} and u.id = i.user_id returning u.id, u.username`;
  return user;
}

/** The membership that the person signs in to: the preferred one, or else their oldest. */
export async function memberOf(
  sql: Sql,
  person: Identity,
  preferredOrg: number | undefined,
): Promise<Member> {
  const user = await userOf(sql, person);
  if (!user) {
    throw new Refusal(
      'forbidden',
      `No Parapet user is linked to your account at the identity provider. Open your invitation, link it in your settings, or give the operator your subject: ${JSON.stringify(person.subject)}`,
    );
  }
  const [member] = await sql<Member[]>`
    select "user", org, role from ${members(sql)} m where user_id = ${user.id}
    order by org_id = ${preferredOrg ?? 0} desc, joined_at, org_id limit 1`;
  if (member && (await holdMembership(sql, member))) return member;
  throw new Refusal('forbidden', 'You belong to no organization here. Ask for an invitation');
}

export async function link(sql: Sql, user: User, { issuer, subject, label }: Identity): Promise<void> {
  const { count } = await sql`
    insert into tracker_user_identities (issuer, subject, user_id, label)
    values (${issuer}, ${subject}, ${user.id}, ${label}) on conflict do nothing`;
  if (count > 0) return;
  const own =
    await sql`select from tracker_user_identities where user_id = ${user.id} and issuer = ${issuer}`;
  throw new Refusal(
    'conflict',
    own.length > 0
      ? `${quote(user.username)} is already linked to an account at the provider; unlink that first`
      : 'That account at the provider is already linked to another user',
  );
}

/** Ends the user's sessions but `keptSession`, since whoever holds the identity may have begun them. */
export async function unlink(
  sql: Sql,
  settings: Settings,
  user: User,
  keptSession: number | null,
): Promise<void> {
  const { count } = await sql`
    delete from tracker_user_identities
    where user_id = ${user.id} and issuer = ${requireProvider(settings).issuer}`;
  if (count === 0)
    throw new Refusal('not_found', `${quote(user.username)} is not linked to an account at the provider`);
  await sql`delete from tracker_sessions where user_id = ${user.id} and id is distinct from ${keptSession}`;
}

/** For the operator, whose link replaces any other that the user has. */
export async function relink(sql: Sql, settings: Settings, user: User, subject: string): Promise<void> {
  const { linked } = await getAccount(sql, settings, user);
  if (linked?.subject === subject) return;
  if (linked) await unlink(sql, settings, user, null);
  await link(sql, user, { issuer: requireProvider(settings).issuer, subject, label: null });
}

export async function requireAnotherWayIn(sql: Sql, settings: Settings, user: User): Promise<void> {
  if (settings.password_sign_in && (await getAccount(sql, settings, user)).has_password) return;
  const reason = settings.password_sign_in ? 'You have no password' : 'Passwords are switched off';
  throw new Refusal('conflict', `${reason}, so without this link you could not sign in`);
}
