import type { Sql } from '../../../lib/platform/db.ts';
import { routed, runOn, type Statement } from './routing.ts';

/** The connection, until it is released. */
export interface Lease {
  sql: Sql;
  release(): void;
}

export interface StretchRules {
  /** How long a stretch lasts. It ends only between statements. */
  ms: number;
  lease(): Promise<Lease>;
  /** Each of these runs inside the stretch's transaction. */
  afterBegin(sql: Sql): Promise<void>;
  /** Whether to commit and let others in. If it throws, the work fails. */
  mayPause(sql: Sql): Promise<boolean>;
  beforeLastCommit?(sql: Sql): Promise<void>;
}

/** Runs work that is written for one transaction in a series of them, one statement at a time. */
export class Stretches {
  readonly sql: Sql;
  readonly #rules: StretchRules;
  #lease: Lease | undefined;
  #steps: Promise<void> = Promise.resolve();
  #dueAt = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** As in a transaction, the first error ends it, even if the work catches that. */
  #ending: { error: unknown } | undefined;

  constructor(pool: Sql, rules: StretchRules) {
    this.#rules = rules;
    this.sql = routed(pool, (statement) => {
      this.#step(() => this.#send(statement)).catch((error) => statement.reject(error));
    });
  }

  /** If it rejects, the last stretch has been rolled back. */
  async run<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    try {
      await this.#step(() => this.#open());
      const result = await work(this.sql);
      await this.#step(async () => {
        const sql = await this.#open();
        await this.#rules.beforeLastCommit?.(sql);
        await this.#commit(sql);
        this.#ending = { error: new Error('The transaction has ended') };
      });
      return result;
    } catch (error) {
      await this.#step(() => Promise.reject(error)).catch(() => {});
      throw error;
    }
  }

  #step(task: () => Promise<unknown>): Promise<void> {
    const step = this.#steps.then(async () => {
      if (this.#ending) throw this.#ending.error;
      try {
        await task();
      } catch (error) {
        this.#ending = { error };
        // If this fails, the driver closes the connection and does not pass it on.
        await this.#lease?.sql.unsafe('rollback').catch(() => {});
        this.#release();
        throw error;
      }
    });
    this.#steps = step.catch(() => {});
    return step;
  }

  async #send(statement: Statement): Promise<void> {
    await this.#pauseIfDue();
    await runOn(await this.#open(), statement);
  }

  async #open(): Promise<Sql> {
    if (this.#lease) return this.#lease.sql;
    this.#lease = await this.#rules.lease();
    const { sql } = this.#lease;
    await sql.unsafe('begin');
    await this.#rules.afterBegin(sql);
    this.#startClock();
    return sql;
  }

  /** The timer is for work that computes or reads a file between two statements. */
  #startClock(): void {
    const { ms } = this.#rules;
    this.#dueAt = performance.now() + ms;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#dueAt = 0;
      this.#step(() => this.#pauseIfDue()).catch(() => {});
    }, ms);
  }

  async #pauseIfDue(): Promise<void> {
    if (!this.#lease || performance.now() < this.#dueAt) return;
    const { sql } = this.#lease;
    if (await this.#rules.mayPause(sql)) await this.#commit(sql);
    else this.#startClock();
  }

  async #commit(sql: Sql): Promise<void> {
    const { command } = await sql.unsafe('commit');
    if (command !== 'COMMIT') throw new Error('The database rolled the transaction back');
    this.#release();
  }

  #release(): void {
    clearTimeout(this.#timer);
    this.#lease?.release();
    this.#lease = undefined;
  }
}
