import { Refusal } from '../../core/refusal.ts';
import { sameSecret } from '../../core/secrets.ts';
import { lock } from '../../db/transaction.ts';
import { isExposed, type Peer } from '../../http/peer.ts';
import type { Sql } from '../../platform/db.ts';
import type { Member } from '../operations/caller.ts';
import type { TrackerHost } from '../operations/host.ts';
import { createOrg } from './orgs.ts';
import { createUser, needsSetup } from './users.ts';

type SetupHost = Pick<TrackerHost, 'settings' | 'setupToken'>;

/** Set-up needs no token only when the caller must be on this machine. */
export function needsSetupToken({ settings }: SetupHost, peer: Peer): boolean {
  return isExposed(settings) || peer.proxied;
}

export function requireSetupToken(host: SetupHost, peer: Peer, given: string | undefined): void {
  if (!needsSetupToken(host, peer)) return;
  if (given && host.setupToken && sameSecret(given.trim(), host.setupToken)) return;
  throw new Refusal('forbidden', 'Set-up needs the setup_token that the server printed when it started');
}

export async function requireNoUsers(sql: Sql): Promise<void> {
  if (!(await needsSetup(sql))) throw new Refusal('conflict', 'This server is already set up; sign in');
}

interface FirstOwner {
  org_name: string;
  org_slug?: string | undefined;
  username: string;
}

export async function createFirstOwner(sql: Sql, owner: FirstOwner, passwordHash: string): Promise<Member> {
  await lock(sql, 'bootstrap');
  await requireNoUsers(sql);
  return createOrg(sql, await createUser(sql, owner.username, passwordHash), owner.org_name, owner.org_slug);
}
