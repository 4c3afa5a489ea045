import { Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import type { Pentest } from '../operations/pentest.ts';
import { atLeast } from '../operations/roles.ts';
import { requireFullAccess } from '../operations/visibility.ts';
import { assignUser } from './assign.ts';

type Guarded = Partial<Pick<Pentest, 'code' | 'restricted'>>;

/** Makes or changes an engagement, if the caller may choose the code and the restriction that they give. */
export async function guardingAccess(
  { sql, caller }: { sql: Sql; caller: Caller },
  before: Guarded,
  given: Guarded,
  change: () => Promise<Pentest>,
): Promise<Pentest> {
  const { restricted: was = false } = before;
  const { restricted = was, code = before.code } = given;
  // A clash of codes would tell of other clients.
  if (code !== before.code) await requireFullAccess(sql, caller, 'choose a code');
  if (restricted !== was && !atLeast(caller.role, 'admin'))
    throw new Refusal('forbidden', `restricted can only be changed by an admin; your role is ${caller.role}`);
  const pentest = await change();
  // Otherwise they would lock themselves out.
  if (restricted && !was) await assignUser(sql, pentest.id, caller.user.id);
  return pentest;
}
