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

/** The connection failed or the database is shutting down or starting: worth trying again. */
export function isDatabaseUnreachable(error: unknown): boolean {
  return /^(08...|57P0[123]|53300|CONNECT(ION)?_\w+|ECONN\w+|EPIPE|ETIMEDOUT|EHOSTUNREACH)$/.test(
    codeOf(error),
  );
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
