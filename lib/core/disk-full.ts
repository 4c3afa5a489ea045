import { codeOf } from './errors.ts';
import { Refusal } from './refusal.ts';

/** PostgreSQL's code, and the system's for a disk and for a quota. */
const CODES = ['53100', 'ENOSPC', 'EDQUOT'];

export function isDiskFull(error: unknown): boolean {
  return CODES.includes(codeOf(error)) || (error instanceof Error && isDiskFull(error.cause));
}

/** For the `catch` of a write that the work can do without, such as a key's last use. */
export function unlessDiskFull(error: unknown): undefined {
  if (!isDiskFull(error)) throw error;
  return undefined;
}

export function diskFull(whose: 'database' | 'file store' | 'server'): Refusal {
  return new Refusal('no_room', `The ${whose}'s disk is full; try again when its operator has made room`);
}
