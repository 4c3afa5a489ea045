import type postgres from 'postgres';

/** Runs queries: the pool, or one transaction. Services take this and do not care which. */
export type Sql = postgres.ISql;

/** A `postgres` pool made with `driverOptions`. */
export type Db = postgres.Sql;

/** A piece of SQL to nest in a query. */
export type Fragment = postgres.Fragment;
