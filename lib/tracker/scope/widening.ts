import { Refusal } from '../../core/refusal.ts';
import type { Caller } from '../operations/caller.ts';
import type { Scope } from './decision.ts';

const width: Record<Scope, number> = { out_of_scope: 0, undecided: 1, in_scope: 2 };

export function mayWiden({ key }: Caller): boolean {
  return !key?.pentestId || key.canChangeScope;
}

/** Refuses an agent's key that would widen scope. Pass `undecided` for a created or deleted marking. */
export function requireMayChangeScope(caller: Caller, before: Scope, after: Scope): void {
  if (mayWiden(caller) || width[after] <= width[before]) return;
  throw new Refusal(
    'forbidden',
    `This key may only narrow scope; a change from ${before} to ${after} needs a key issued with can_change_scope`,
  );
}
