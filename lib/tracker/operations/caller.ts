import { Refusal } from '../../core/refusal.ts';
import type { Requester } from '../../http/work-queues.ts';
import type { Role } from './roles.ts';

export interface Member {
  user: { id: number; username: string };
  org: { id: number; slug: string; name: string };
  role: Role;
}

export interface CallerKey {
  id: number;
  name: string;
  /** Set on a key for one engagement. */
  pentestId: number | null;
  canChangeScope: boolean;
  canPublish: boolean;
  expiresAt: string | null;
}

/** Who a request acts for: a member, through either a session or a key. */
export interface Caller extends Member {
  sessionId?: number;
  /** On a session: the organization requires a second factor, and the user has none. */
  mustEnrol?: boolean;
  key?: CallerKey;
}

/** A user's sessions and keys share their turns in the work queues. */
export function requesterOf({
  caller,
  request,
}: {
  caller: Member | undefined;
  request: Request;
}): Requester {
  return { name: caller ? `user ${caller.user.id}` : 'public', request };
}

/** Returns the session's id. API keys are refused, since they are limited to one organization. */
export function requireSession({ sessionId }: Caller, action: string): number {
  if (sessionId !== undefined) return sessionId;
  throw new Refusal('forbidden', `An API key reaches only its own organization; sign in to ${action}`);
}

/** A key for one engagement only proposes changes to findings, unless it was issued to publish. */
export function mustPropose({ key }: Pick<Caller, 'key'>): boolean {
  return Boolean(key?.pentestId) && !key?.canPublish;
}
