import { quote, Refusal } from '../../core/refusal.ts';
import { digest } from '../../core/secrets.ts';
import type { Db, Fragment, Sql } from '../../platform/db.ts';
import { countFailure, requireNotThrottled, throttleKey } from '../../sign-in/throttle.ts';
import { recordChange } from '../audit/record.ts';
import type { Member } from '../operations/caller.ts';
import type { Offer } from './schemas.ts';

/** One answer, whether it never existed or has ended. */
function noSuchInvitation(): Refusal {
  return new Refusal(
    'not_found',
    'This invitation is unknown, or it has been used, revoked or has expired. Ask for a new link',
  );
}

function alreadyMember(org: Member['org'], username: string): Refusal {
  const message = `${quote(username)} is already a member of ${quote(org.name)}. The invitation is still unused`;
  return new Refusal('conflict', message);
}

export async function requireOutsider(sql: Sql, org: Member['org'], user: Member['user']): Promise<void> {
  const rows = await sql`select from tracker_members where org_id = ${org.id} and user_id = ${user.id}`;
  if (rows.length > 0) throw alreadyMember(org, user.username);
}

function offerColumns(sql: Sql): Fragment {
  return sql`
    role, access, expires_at, (select username from tracker_users u where u.id = created_by) as invited_by,
    (select json_build_object('id', o.id, 'slug', o.slug, 'name', o.name) from tracker_orgs o
      where o.id = org_id) as org`;
}

/** What a token offers. Call it outside a transaction, since a wrong token counts against the address. */
export async function readInvitation(db: Db, address: string, token: string): Promise<Offer> {
  const key = throttleKey('invitation', '', address);
  await requireNotThrottled(db, key);
  const [offer] = await db<Offer[]>`
    select ${offerColumns(db)} from tracker_invitations where digest = ${digest(token)} and expires_at > now()`;
  if (offer) return offer;
  await countFailure(db, key);
  throw noSuchInvitation();
}

/**
 * Spends a token that `readInvitation` has passed, makes the user a member, and logs that. Call it in a
 * transaction, so that any refusal leaves the token unspent.
 */
export async function redeemInvitation(
  sql: Sql,
  address: string,
  token: string,
  { id: userId, username }: Member['user'],
): Promise<Member> {
  // Of two uses at once, the second waits for this row and then finds it gone.
  const [spent] = await sql<(Offer & { id: number })[]>`
    delete from tracker_invitations where digest = ${digest(token)} and expires_at > now()
    returning id, ${offerColumns(sql)}`;
  if (!spent) throw noSuchInvitation();
  const { id, org, role, access, invited_by } = spent;
  const { count } = await sql`
    insert into tracker_members (org_id, user_id, role, access)
    values (${org.id}, ${userId}, ${role}, ${access}) on conflict do nothing`;
  if (count === 0) throw alreadyMember(org, username);
  const member = { user: { id: userId, username }, org, role };
  await recordChange(sql, {
    orgId: org.id,
    pentestId: undefined,
    actor: member,
    address,
    action: 'accept an invitation',
    summary: 'Accept an invitation',
    path: `/api/v1/orgs/${org.id}/invitations/${id}`,
    input: { from: invited_by, role, access },
    reply: { id },
  });
  return member;
}
