import { quote, Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import type { Member } from '../operations/caller.ts';
import { pentestsOfMember } from '../operations/visibility.ts';
import { members } from './authenticate.ts';
import { needsSetup, requireUser } from './users.ts';

const MAX_NAMED_CHOICES = 20;

interface HolderChoice {
  username?: string | undefined;
  /** A slug. */
  org?: string | undefined;
  /** An id or an exact code. */
  pentest?: string | undefined;
}

type KeyHolder = Member & { pentestId: number | null };

function requireOne(option: string, holders: KeyHolder[], nameOf: (holder: KeyHolder) => string): void {
  const choices = [...new Set(holders.map(nameOf))];
  if (choices.length === 1) return;
  const named = choices.slice(0, MAX_NAMED_CHOICES).map(quote).join(', ');
  const rest = choices.length > MAX_NAMED_CHOICES ? ` and ${choices.length - MAX_NAMED_CHOICES} more` : '';
  throw new Refusal('invalid', `Choose with ${option}: ${named}${rest}`);
}

/** The member that a key made by local command acts for. It must be unambiguous; the default is the owner. */
export async function chooseKeyHolder(
  sql: Sql,
  { username, org, pentest }: HolderChoice,
): Promise<KeyHolder> {
  if (await needsSetup(sql)) {
    throw new Refusal('conflict', 'There is no user yet; start the server and set it up first');
  }
  const user = username === undefined ? undefined : await requireUser(sql, username);
  const memberships = await sql<KeyHolder[]>`
    select m."user", m.org, m.role, p.id as "pentestId" from ${members(sql)} m
    left join tracker_pentests p on p.org_id = m.org_id and ${pentest ?? null} in (p.id::text, p.code)
      and p.id in ${pentestsOfMember(sql, sql`m.org_id`, sql`m.user_id`)}
    where ${user ? sql`m.user_id = ${user.id}` : sql`m.role = 'owner'`}
      ${org ? sql`and m.org->>'slug' = ${org}` : sql``}
    order by m.org_id, m.user_id`;
  if (memberships.length === 0) {
    const subject = user ? `${quote(user.username)} belongs to` : 'There is';
    throw new Refusal('not_found', `${subject} no organization${org ? ` with the slug ${quote(org)}` : ''}`);
  }

  const holders = memberships.filter(({ pentestId }) => !pentest || pentestId !== null);
  if (!holders[0]) throw new Refusal('not_found', `Engagement ${quote(pentest ?? '')} was not found`);
  requireOne('--org', holders, (holder) => holder.org.slug);
  requireOne('--username', holders, (holder) => holder.user.username);
  return holders[0];
}
