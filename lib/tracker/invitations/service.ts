import { Refusal } from '../../core/refusal.ts';
import { digest, randomSecret } from '../../core/secrets.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { requireAccessFits, requireAuthorityOver } from '../identity/members.ts';
import type { Caller } from '../operations/caller.ts';
import { contains, orderBy, type Page, selectPage } from '../operations/lists.ts';
import { notFound } from '../operations/resources.ts';
import { INVITATION_DAYS } from '../vocabularies.ts';
import type { Invitation, InvitationInput, InvitationQuery } from './schemas.ts';

const DAY_MS = 24 * 3600 * 1000;

function invitationColumns(sql: Sql): Fragment {
  return sql`
    id, org_id, role, access, note, key_id, expires_at, created_at,
    (select username from tracker_users u where u.id = created_by) as invited_by`;
}

export function listInvitations(sql: Sql, orgId: number, query: InvitationQuery): Promise<Page<Invitation>> {
  return selectPage(sql, query, {
    columns: invitationColumns(sql),
    from: sql`tracker_invitations`,
    where: [sql`org_id = ${orgId} and expires_at > now()`, query.q && contains(sql, query.q, [sql`note`])],
    order: orderBy(sql, query.sort, {
      created_at: [sql`id`],
      expires_at: [sql`expires_at`, sql`id`],
      id: [sql`id`],
    }),
  });
}

function expiryOf({ key }: Caller, chosen: string | null | undefined): string {
  const now = Date.now();
  const keyEnds = key?.expiresAt ? Date.parse(key.expiresAt) : Number.POSITIVE_INFINITY;
  if (!chosen) return new Date(Math.min(now + INVITATION_DAYS.usual * DAY_MS, keyEnds)).toISOString();
  const ends = Date.parse(chosen);
  if (ends <= now) throw new Refusal('invalid', 'expires_at must be in the future');
  if (ends > now + INVITATION_DAYS.most * DAY_MS)
    throw new Refusal('invalid', `expires_at must be within ${INVITATION_DAYS.most} days`);
  if (ends > keyEnds) {
    throw new Refusal(
      'forbidden',
      `An invitation cannot outlive the key that makes it, which expires at ${key?.expiresAt}`,
    );
  }
  return chosen;
}

export async function createInvitation(
  sql: Sql,
  maker: Caller,
  input: InvitationInput,
): Promise<Invitation & { token: string }> {
  const role = input.role ?? 'member';
  const access = input.access ?? 'all';
  requireAuthorityOver(maker, role);
  requireAccessFits(role, access);
  const token = randomSecret(43);
  const [stored] = await sql<[Invitation]>`
    insert into tracker_invitations (org_id, digest, role, access, note, created_by, key_id, expires_at)
    values (${maker.org.id}, ${digest(token)}, ${role}, ${access}, ${input.note ?? ''}, ${maker.user.id},
      ${maker.key?.id ?? null}, ${expiryOf(maker, input.expires_at)})
    returning ${invitationColumns(sql)}`;
  return { ...stored, token };
}

/** Accepting takes no lock on the organization, so it may have come first. */
export async function revokeInvitation(sql: Sql, id: number): Promise<void> {
  const { count } = await sql`delete from tracker_invitations where id = ${id}`;
  if (count === 0) throw notFound('invitation', id);
}

export async function forgetExpiredInvitations(sql: Sql): Promise<void> {
  await sql`delete from tracker_invitations where expires_at <= now()`;
}
