import { type Context, createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { ReplyOf } from '../../../client/tracker.ts';
import { atLeast, type Role } from '../../../tracker/operations/roles.ts';

export type Identity = ReplyOf<'GET /me'>;
export type Pentest = ReplyOf<'GET /pentests/{pentest_id}'>;

export const IdentityContext: Context<Identity | undefined> = createContext<Identity | undefined>(undefined);
export const PentestContext: Context<Pentest | undefined> = createContext<Pentest | undefined>(undefined);

export function useIdentity(): Identity {
  const identity = useContext(IdentityContext);
  if (!identity) throw new Error('This view needs someone to be signed in');
  return identity;
}

/** The engagement in the URL. */
export function usePentest(): Pentest {
  const pentest = useContext(PentestContext);
  if (!pentest) throw new Error('This view needs an engagement');
  return pentest;
}

export function useHasRole(least: Role): boolean {
  return atLeast(useIdentity().role, least);
}

/** By the role in the engagement in the URL, or without one in the organization. */
export function useHasRoleHere(least: Role): boolean {
  const { role, pentest_roles } = useIdentity();
  const pentest = useContext(PentestContext);
  return atLeast((pentest && pentest_roles[pentest.id]) ?? role, least);
}

/** False for someone who sees only the engagements that they are assigned to. */
export function useHasFullAccess(): boolean {
  return useIdentity().access === 'all';
}

/** Whether the server would accept a new engagement, or a change to the library. */
export function useCanEditShared(): boolean {
  const hasFullAccess = useHasFullAccess();
  return useHasRole('member') && hasFullAccess;
}

/** Whether the server would accept a change to the engagement's data. Without it, show no such control. */
export function useCanEdit(): boolean {
  const archived = usePentest().status === 'archived';
  return useHasRoleHere('member') && !archived;
}
