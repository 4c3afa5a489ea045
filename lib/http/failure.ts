import { diskFull, isDiskFull } from '../core/disk-full.ts';
import { messageOf } from '../core/errors.ts';
import { Refusal } from '../core/refusal.ts';
import { databaseBusy, isDatabaseBusy, isDatabaseUnreachable } from '../db/errors.ts';
import { FileStoreError } from '../platform/file-store.ts';
import type { Logger } from '../platform/logger.ts';

/** Converts anything thrown into a refusal for the caller. Internal details go only to the log. */
export function toRefusal(error: unknown, request: Request, logger: Logger, withDetails = false): Refusal {
  if (error instanceof Refusal) return error;

  const cause = error instanceof Error ? error : new Error(String(error));
  const where = { method: request.method, path: new URL(request.url).pathname };
  if (isDiskFull(cause)) {
    logger.error('a disk is full', { ...where, error: cause.message });
    if (cause instanceof FileStoreError) return diskFull('file store');
    return diskFull(cause.name === 'PostgresError' ? 'database' : 'server');
  }
  if (isDatabaseUnreachable(cause)) {
    logger.error('the database is unreachable', { ...where, error: messageOf(cause) });
    return new Refusal('unavailable', 'The database is unavailable; try again shortly', {
      'Retry-After': '5',
    });
  }
  if (cause instanceof FileStoreError) {
    logger.error('the file store failed', { ...where, error: cause.message });
    return new Refusal('unavailable', 'The file store is unavailable; try again shortly', {
      'Retry-After': '5',
    });
  }
  if (isDatabaseBusy(cause)) {
    logger.warn('gave up waiting for the database', { ...where, error: cause.message });
    return databaseBusy();
  }
  logger.error('request failed', { ...where, error: cause.stack ?? cause.message });
  return new Refusal('internal', withDetails ? cause.message : 'Internal server error');
}
