// The driver has no hook between a query and its connection, so this sets the `handler` that a query is given to.
import type { Sql } from '../../../lib/platform/db.ts';

/** The parts of the driver's query that we reach into. They are why its version is pinned. */
export interface Statement {
  handler(statement: Statement): void;
  /** The queries of a batch. */
  parts: Statement[] | undefined;
  text: string;
  reject(error: unknown): void;
  watch(fulfilled: () => void, rejected: (error: unknown) => void): void;
}

function handlerOf(sql: Sql): Statement['handler'] {
  return (sql.unsafe('') as unknown as Statement).handler;
}

/** Like `base`, but each query goes to `route` when it is awaited. */
export function routed<Base extends Sql>(base: Base, route: (statement: Statement) => void): Base {
  const handler = Object.assign(route, handlerOf(base));
  const rerouted =
    (make: unknown) =>
    (...given: unknown[]): unknown => {
      const made = (make as (...given: unknown[]) => Statement)(...given);
      if (made instanceof Promise) made.handler = handler;
      return made;
    };
  const own = { unsafe: rerouted(base.unsafe), batch: rerouted(base.batch) };
  return Object.assign(Object.setPrototypeOf(rerouted(base), base), own);
}

/** Hands the statement on, and does not wait. */
export function senderTo(sql: Sql): (statement: Statement) => void {
  return handlerOf(sql);
}

/** Settles as the statement does. */
export function runOn(sql: Sql, statement: Statement): Promise<void> {
  return new Promise((resolve, reject) => {
    statement.watch(resolve, reject);
    handlerOf(sql)(statement);
  });
}

export function textOf(statement: Statement): string {
  return (statement.parts ?? [statement]).map(({ text }) => text).join(' ');
}
