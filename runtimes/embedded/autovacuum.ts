import { messageOf } from '../../lib/core/errors.ts';
import { EVERYWHERE, giveWay, isChanging, reaching } from '../../lib/db/pieces.ts';
import type { Db } from '../../lib/platform/db.ts';
import type { Logger } from '../../lib/platform/logger.ts';
import { LOG_SCHEMA } from './pieces/undo-log.ts';

const CHECK_DELAY_MS = 1000;
/** After a round, wait this many times as long, so that autovacuum takes a small share of the one connection. */
const REST_FACTOR = 10;
const MAX_REST_MS = 15_000;
const CHECKPOINT_WAL_BYTES = 64 * 1024 * 1024;
/** A table is due when this many rows, and this share of it, have changed. */
const DUE_ROWS = 200;
const DUE_SHARE = 0.2;
const DUE_PAGES = 16;
/** A vacuum cannot be interrupted, and takes as long as there are new rows. */
const MOST_NEW_ROWS = 50_000;
const FREEZE_AGE = 200_000_000;

async function vacuumIfDue(db: Db, logger: Logger): Promise<void> {
  await db`select pg_stat_force_next_flush()`;
  // A crash clears the counters, so growth since the last analyze counts too.
  const due = await db<{ name: string; dead: boolean; vacuum: boolean; stale: boolean }[]>`
    select name, dead, dead or grown as vacuum, stale from (
      select oid::regclass::text as name,
        pg_stat_get_dead_tuples(oid) > due_rows or age(relfrozenxid) > ${FREEZE_AGE} as dead,
        pg_stat_get_ins_since_vacuum(oid) > least(5 * due_rows, ${MOST_NEW_ROWS}) as grown,
        relname <> 'pg_statistic' and (
          pg_stat_get_mod_since_analyze(oid) > due_rows
          or pg_relation_size(oid) / 8192 > ${DUE_PAGES} + relpages * (1 + ${DUE_SHARE}::float8)) as stale
      from pg_class, lateral (select ${DUE_ROWS} + ${DUE_SHARE}::float8 * reltuples as due_rows) as threshold
      where relkind in ('r', 'm') and relpersistence <> 't'
        and relnamespace is distinct from to_regnamespace(${LOG_SCHEMA})
    ) as tables
    where dead or grown or stale`;
  async function run(command: string, done: string, table: string): Promise<void> {
    // The database has quoted the name.
    await db.unsafe(`${command} ${table}`);
    logger.debug(done, { table });
    await giveWay(db);
  }
  for (const { name, dead, vacuum, stale } of due) {
    // Cleaning an index reads all of it.
    if (vacuum) await run(`vacuum (index_cleanup ${dead})`, 'vacuumed', name);
    if (stale) await run('analyze', 'analyzed', name);
  }
}

/** Also amid a long change, since a checkpoint takes as long as there are pages to sync. */
async function checkpointIfDue(db: Db, logger: Logger): Promise<void> {
  const [wal] = await db<[{ long: boolean }]>`
    select pg_current_wal_insert_lsn() - redo_lsn > ${CHECKPOINT_WAL_BYTES} as long from pg_control_checkpoint()`;
  if (wal.long) {
    await db`checkpoint`;
    logger.debug('checkpointed');
  }
}

/** Does the work of PostgreSQL's background processes, which PGlite lacks. Runs only after use. */
export class Autovacuum {
  readonly #db: Db;
  readonly #logger: Logger;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #walPosition = '';
  #stopped = false;

  constructor(db: Db, logger: Logger) {
    this.#db = reaching(db, []);
    this.#logger = logger;
  }

  /** Call on any traffic. While a round is planned or running, this does nothing. */
  wake(delayMs = CHECK_DELAY_MS): void {
    if (!this.#stopped) this.#timer ??= setTimeout(() => this.#round(), delayMs);
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  /** If nothing was written, stops the timer. It holds the only connection meanwhile, so no write is missed. */
  async #sleepUnlessWritten(): Promise<boolean> {
    const sql = await this.#db.reserve();
    try {
      const [{ position }] = await sql<
        [{ position: string }]
      >`select pg_current_wal_insert_lsn() as position`;
      const asleep = position === this.#walPosition;
      this.#walPosition = position;
      if (asleep) this.#timer = undefined;
      return asleep;
    } finally {
      sql.release();
    }
  }

  async #round(): Promise<void> {
    let start = performance.now();
    try {
      if (await this.#sleepUnlessWritten()) return;
      start = performance.now();
      // Amid a long change, the same tables would be due again and again. New plans at least follow their size.
      if (isChanging(reaching(this.#db, [EVERYWHERE]))) await this.#db`discard plans`;
      else await vacuumIfDue(this.#db, this.#logger);
      await checkpointIfDue(this.#db, this.#logger);
    } catch (error) {
      if (!this.#stopped) this.#logger.error('database autovacuum failed', { error: messageOf(error) });
    }
    this.#timer = undefined;
    this.wake(Math.min(MAX_REST_MS, Math.max(CHECK_DELAY_MS, REST_FACTOR * (performance.now() - start))));
  }
}
