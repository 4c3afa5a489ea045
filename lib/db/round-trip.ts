import type postgres from 'postgres';
import type { Sql } from '../platform/db.ts';

/**
 * Sends the reads that it is given before the next `await` as one batch. For small reads, the round
 * trip to the database costs more than the queries. If one fails, all do.
 */
export class RoundTrip {
  readonly sql: Sql;
  readonly #waiting: postgres.PendingQuery<postgres.Row[]>[] = [];
  #results: Promise<unknown[]> | undefined;

  constructor(sql: Sql) {
    this.sql = sql;
  }

  send<Rows extends readonly object[]>(query: postgres.PendingQuery<Rows>): Promise<Rows> {
    const place = this.#waiting.push(query as never) - 1;
    this.#results ??= Promise.resolve().then(() => {
      this.#results = undefined;
      return this.sql.batch(this.#waiting.splice(0));
    });
    return this.#results.then((results) => results[place] as Rows);
  }
}
