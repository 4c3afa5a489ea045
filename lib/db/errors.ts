import { codeOf } from '../core/errors.ts';
import { Refusal } from '../core/refusal.ts';

export function isUniqueViolation(error: unknown): boolean {
  return codeOf(error) === '23505';
}

/** A value broke a type's rule, a constraint, a size limit or a trigger's check, so it would fail again. */
export function isDataRefused(error: unknown): boolean {
  return /^((22|23|54)...|P0001)$/.test(codeOf(error));
}

/** For a query's `catch`: answers a unique violation with 409 and `message`. */
export function whenTaken(message: string): (error: unknown) => never {
  return (error) => {
    throw isUniqueViolation(error) ? new Refusal('conflict', message) : error;
  };
}

const CONNECTION_LOST = /^(08...|25P03|57P0[1-5]|53300|CONNECT(ION)?_\w+)$/;
/** The operating system's codes, and those of TLS. */
const CONNECTING_FAILED = /^(E[A-Z]+|EAI_\w+|(ERR_)?(SSL|TLS)_\w+|\w*CERT\w*|UNABLE_TO_VERIFY_\w+)$/;

/** The database cannot be reached, lets nobody in or has ended the session: worth trying again. */
export function isDatabaseUnreachable(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  if (CONNECTION_LOST.test(codeOf(error))) return true;
  // A missing file or another host fails with the same codes, but only the driver's errors name a query.
  if (!('query' in error)) return false;
  return ('severity' in error && error.severity === 'FATAL') || CONNECTING_FAILED.test(codeOf(error));
}

/** The wait for a connection or a lock ran out, `statement_timeout` did, or two changes waited for each other. */
export function isDatabaseBusy(error: unknown): boolean {
  return ['QUEUE_TIMEOUT', '55P03', '57014', '40P01'].includes(codeOf(error));
}

export function isWorthRetrying(error: unknown): boolean {
  return isDatabaseUnreachable(error) || isDatabaseBusy(error);
}

export function databaseBusy(): Refusal {
  return new Refusal('unavailable', 'The database is busy with other work; try again shortly', {
    'Retry-After': '5',
  });
}
