// The embedded database has one session, so it commits a long change in pieces and undoes them if the change
// fails. Until the change ends, whatever could see or touch its rows waits. These functions say what cannot, and
// so need not wait. On PostgreSQL they do nothing.
import type { Db, Fragment, Sql } from '../platform/db.ts';

/** A part of the data, as a path that ends in a slash. It includes the parts below it. */
export type Area = string;

export const EVERYWHERE: Area = '';

export interface Write {
  table: string;
  operation: 'INSERT' | 'UPDATE' | 'DELETE';
}

/** Made at the end of a piece and taken back at the start of the next, with no foreign keys or triggers. */
export interface Meanwhile {
  make(sql: Sql): Fragment;
  takeBack(sql: Sql): Fragment;
}

/** How a change may be left between two pieces. */
export interface Pause {
  /** Statements that name one of these tables wait, if they can reach the change's areas. */
  hidden: string[];
  meanwhile?: Meanwhile[];
}

/** Given everything that the change has written so far. Without a `Pause`, the piece goes on. */
export type PauseRule = (written: Write[], sql: Sql) => Promise<Pause | undefined>;

export interface Splitting {
  /** Skips the first try, as one transaction. */
  isLarge: boolean;
  /** It adds data, so it stops when the disk is full, even if that was so when it began. */
  needsRoom?: boolean;
  /** Runs in the first piece, before the work. */
  start(sql: Sql): Promise<PauseRule>;
}

export type Queries = Parameters<Sql['batch']>[0];
export type TakeTurn = <Result>(task: () => Promise<Result>) => Promise<Result>;

/** How long to wait for an unfinished change. With `always`, the connection too is waited for without a limit. */
export type Waits = boolean | 'always';

/** What the embedded database adds to its pool. */
export interface SplittingPool {
  reaching(areas: Area[], waits?: Waits): Db;
  inPieces<Result>(work: (sql: Sql) => Promise<Result>, splitting: Splitting): Promise<Result>;
  isChanging(): boolean;
  giveWay(): Promise<void>;
  batchInTurn(queries: Queries, takeTurn: TakeTurn): Promise<unknown>;
}

/** And to the `sql` of a change that may be split. */
export interface Claiming {
  claim(areas: Area[]): void;
  scratchTable?: string;
}

/**
 * The pool, for work that reads and writes only these areas. Its transactions wait only for unfinished changes
 * there, and the bare pool's wait for all. If `waits` is false, they fail at once as if the database were busy.
 * By default they wait as the given pool's do.
 */
export function reaching<Pool extends Sql>(
  pool: Pool,
  areas: Area[],
  { waits }: { waits?: Waits } = {},
): Pool {
  return ((pool as Partial<SplittingPool>).reaching?.(areas, waits) as Pool | undefined) ?? pool;
}

/** Whether a change within the pool's reach is in pieces. If not, a statement that is sent at once will not wait. */
export function isChanging(db: Db): boolean {
  return (db as Partial<SplittingPool>).isChanging?.() ?? false;
}

/** Await it between the steps of long work, so that a small request of many statements does not wait at each. */
export function giveWay(sql: Sql): Promise<void> | undefined {
  return (sql as Partial<SplittingPool>).giveWay?.();
}

/** Runs a batch within a turn. If it must wait for a change, it gives the turn back, which others need. */
export function batchInTurn(db: Db, queries: Queries, takeTurn: TakeTurn): Promise<unknown> {
  return (db as Partial<SplittingPool>).batchInTurn?.(queries, takeTurn) ?? takeTurn(() => db.batch(queries));
}

/** Whether this is the embedded database's pool. */
export function isSplitting(db: Db): boolean {
  return (db as Partial<SplittingPool>).inPieces !== undefined;
}

/** Adds to the areas of a change that may be split. If another has one of them, it starts again after that. */
export function claim(sql: Sql, areas: Area[]): void {
  (sql as Partial<Claiming>).claim?.(areas);
}

/** The name for a temporary table that lasts from piece to piece. Any other one keeps a piece from ending. */
export function scratchTable(sql: Sql): string {
  return (sql as Partial<Claiming>).scratchTable ?? 'scratch';
}
