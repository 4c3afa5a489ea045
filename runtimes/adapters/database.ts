import type { DatabaseFiles } from '../../lib/platform/database-files.ts';
import type { Db } from '../../lib/platform/db.ts';

const CLOSE_TIMEOUT_SECONDS = 5;

/** An open database, of either kind. */
export interface Database {
  db: Db;
  /** Only the embedded database's are within reach. */
  databaseFiles?: DatabaseFiles;
  /** Where it is, without any password. */
  location: string;
  /** Rejects if the database is lost for good. Never resolves. */
  lost: Promise<never>;
  close(): Promise<void>;
}

export function endPool(db: Db): Promise<void> {
  return db.end({ timeout: CLOSE_TIMEOUT_SECONDS });
}
