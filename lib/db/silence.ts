import type { Db, Sql } from '../platform/db.ts';

const DEFAULT_MAX_SILENCE_SECS = 60;
const BEATS_PER_LIMIT = 6;
/** Linux gives up after nine unanswered probes. */
const KEEPALIVE_PROBES = 9;

const limits = new WeakMap<Db['options'], number>();

/** Zero is for a database inside this process, which cannot outlive it. */
export function setMaxSilence(db: Db, seconds: number): void {
  limits.set(db.options, seconds);
}

/** A server that loses power closes no connection, so PostgreSQL would keep its locks for over two hours. */
function silenceSettings(db: Db, seconds: number): Record<string, number> {
  const [major = 0, minor = 0] = (String(db.parameters.server_version).match(/\d+/g) ?? []).map(Number);
  return {
    // Only this one sees past a pooler, but it counts only between statements.
    ...((major > 9 || minor >= 6) && { idle_in_transaction_session_timeout: seconds * 1000 }),
    tcp_keepalives_idle: Math.ceil(seconds / 2),
    tcp_keepalives_interval: Math.ceil(seconds / 2 / KEEPALIVE_PROBES),
    // No probe is sent while a reply is unacknowledged.
    ...(major >= 12 && { tcp_user_timeout: seconds * 1000 }),
  };
}

/** Shows that this server lives while it works between statements. Returns the function that stops it. */
function startHeartbeat(sql: Sql, seconds: number): () => void {
  let isAnswered = true;
  const beat = async (): Promise<void> => {
    if (!isAnswered) return;
    isAnswered = false;
    // An empty statement takes no snapshot, and is allowed even after one that failed.
    await sql.unsafe(';').catch(() => {});
    isAnswered = true;
  };
  const timer = setInterval(beat, (seconds * 1000) / BEATS_PER_LIMIT);
  return () => clearInterval(timer);
}

/**
 * As `db.begin`, but PostgreSQL ends the transaction if this server goes silent. That and `settings` are
 * set inside it, because a pooler refuses them as parameters of the connection.
 */
export function beginWatched<Result>(
  db: Db,
  mode: string,
  work: (sql: Sql) => Promise<Result>,
  settings: Record<string, number> = {},
): Promise<Result> {
  const seconds = limits.get(db.options) ?? DEFAULT_MAX_SILENCE_SECS;
  let hasBegun = false;
  return db
    .begin(mode, async (sql) => {
      hasBegun = true;
      const all = Object.entries({ ...settings, ...(seconds && silenceSettings(db, seconds)) });
      if (all.length > 0) await sql.unsafe(all.map(([name, to]) => `set local ${name} = ${to}`).join(';'));
      const stopHeartbeat = seconds ? startHeartbeat(sql, seconds) : undefined;
      try {
        return { result: await work(sql) };
      } finally {
        stopHeartbeat?.();
      }
    })
    .then(({ result }) => result)
    .catch((error) => {
      // The driver names no query when it cannot connect for a transaction, and `isDatabaseUnreachable` needs one.
      throw hasBegun || 'query' in error ? error : Object.assign(error, { query: 'begin' });
    });
}
