import postgres from 'postgres';
import type { Settings } from '../../lib/config/settings.ts';
import { driverOptions } from '../../lib/db/driver-options.ts';
import type { Db } from '../../lib/platform/db.ts';
import { type Database, endPool } from './database.ts';
import { explain } from './errors.ts';
import { losesPreparedStatements } from './pooler.ts';

const CONNECT_TIMEOUT_SECONDS = 10;

// An `@` after the host means that a password's `/` or `?` was not escaped. The driver would then take
// part of the password for the host or the database, and repeat it in errors.
const POSTGRES_URL = /^postgres(ql)?:\/\/[^/?]*(\/[^?@]*)?(\?(\w+=[^&]*&?)*)?$/i;

export async function openPostgresql(url: string, settings: Settings['database']): Promise<Database> {
  if (!POSTGRES_URL.test(url.trim())) {
    throw new Error(
      'database.url must look like postgres://user:password@host:5432/database, with any / ? or @ in a name or password percent-encoded',
    );
  }
  const db = postgres(url.trim(), {
    ...driverOptions,
    max: settings.max_connections,
    prepare: settings.prepared_statements,
    queue_timeout: settings.max_wait_secs,
    // Such poolers also lose track of queries that are sent ahead, which then never get an answer.
    ...(!settings.prepared_statements && { max_pipeline: 1 }),
    connect_timeout: CONNECT_TIMEOUT_SECONDS,
    // The driver's own pauses grow to 20 seconds, and would prolong every outage.
    backoff: (retries) => Math.min(retries / 10, 1),
  });
  const { host, port, database } = db.options;
  const location = `PostgreSQL at ${host.map((name, at) => `${name}:${port[at]}`).join(',')}/${database}`;
  await db`select 1`.catch(explain(`cannot connect to ${location}`));
  const connectUnprepared = (): Db => postgres(url.trim(), { ...driverOptions, max: 1, prepare: false });
  if (settings.prepared_statements && (await losesPreparedStatements(db, connectUnprepared))) {
    await endPool(db);
    throw new Error(
      `${location} is behind a pooler that does not keep prepared statements; set database.prepared_statements = false`,
    );
  }
  // The pool reconnects by itself, so this database is never given up.
  return { db, location, lost: new Promise(() => {}), close: () => endPool(db) };
}
