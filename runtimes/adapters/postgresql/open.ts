import postgres from 'postgres';
import type { Settings } from '../../../lib/config/settings.ts';
import { codeOf, explain } from '../../../lib/core/errors.ts';
import { driverOptions } from '../../../lib/db/driver-options.ts';
import { gatherReadsWith } from '../../../lib/db/shared-reads.ts';
import { setMaxSilence } from '../../../lib/db/silence.ts';
import { isLoopback } from '../../../lib/http/peer.ts';
import type { Db } from '../../../lib/platform/db.ts';
import { type Database, endPool } from '../database.ts';
import { losesPreparedStatements } from './pooler.ts';
import { type PostgresqlAddress, readPostgresqlUrl } from './url.ts';

/** The server has no TLS, shares no version or cipher with us, or does not allow TLS in pg_hba.conf. */
const TLS_TURNED_DOWN = /^(SSL_NOT_SUPPORTED|ERR_SSL_\w+|28000)$/;

function createPool({ url, ssl, timing, passfile }: PostgresqlAddress, settings: Settings['database']): Db {
  const db = postgres(url, {
    ...driverOptions,
    ...timing,
    ssl,
    max: settings.max_connections,
    prepare: settings.prepared_statements,
    queue_timeout: settings.max_wait_secs,
    // Such poolers also lose track of queries that are sent ahead, which then never get an answer.
    ...(!settings.prepared_statements && { max_pipeline: 1 }),
    // The driver's own pauses grow to 20 seconds, and would prolong every outage.
    backoff: (retries) => Math.min(retries / 10, 1),
  });
  setMaxSilence(db, settings.max_silence_secs);
  gatherReadsWith(db, (task) => setImmediate(task));
  // The driver takes this one from the environment only.
  if (passfile) Object.assign(db.options, { passfile });
  return db;
}

async function connect(db: Db, { ssl, isTlsOptional }: PostgresqlAddress): Promise<void> {
  // The driver reads faster when it knows that there will be no TLS, so a server on this machine is asked once.
  if (ssl === 'prefer' && db.options.host.every(isLoopback)) db.options.ssl = 'require';
  try {
    await db`select 1`;
    db.options.ssl = ssl;
  } catch (error) {
    const wanted = db.options.target_session_attrs;
    if (wanted && codeOf(error) === 'CONNECTION_DESTROYED')
      throw new Error(`no server is ${wanted}, which target_session_attrs asks for`);
    if (!isTlsOptional || !TLS_TURNED_DOWN.test(codeOf(error))) throw error;
    // libpq's `prefer` tries again without TLS.
    db.options.ssl = false;
    await db`select 1`.catch((second) => Promise.reject(codeOf(second) === '28000' ? error : second));
  }
}

export async function openPostgresql(url: string, settings: Settings['database']): Promise<Database> {
  const destination = readPostgresqlUrl(url);
  const db = createPool(destination, settings);
  const { host, port, database } = db.options;
  const location = `PostgreSQL at ${host.map((name, at) => `${name}:${port[at]}`).join(',')}/${database}`;
  await connect(db, destination).catch(explain(`cannot connect to ${location}`));
  const connectUnprepared = (): Db =>
    createPool(
      { ...destination, ssl: db.options.ssl && destination.ssl },
      { ...settings, max_connections: 1, prepared_statements: false },
    );
  if (settings.prepared_statements && (await losesPreparedStatements(db, connectUnprepared))) {
    await endPool(db);
    throw new Error(
      `${location} is behind a pooler that does not keep prepared statements; set database.prepared_statements = false`,
    );
  }
  // The pool reconnects by itself, so `lost` never rejects.
  return { db, location, lost: new Promise(() => {}), close: () => endPool(db) };
}
