import postgres from 'postgres';
import { afterAll, beforeAll, vi } from 'vitest';
import { startPostgres } from '../../support/postgres-process.ts';
import { startSeaweed } from '../../support/seaweed.ts';
import { startServer } from '../../support/server.ts';
import { cheapHash } from '../../taxii/client.ts';

/** Each server has a database user of its own, by which a test tells their sessions apart. */
export const DATABASE_USERS = ['one', 'two'];

export const eventually = (check) => vi.waitFor(check, { timeout: 120_000, interval: 100 });

/** Holds what `statement` locks until the returned function is called, or the database goes. */
export async function hold(database, statement: string) {
  const session = postgres(database.urlFor(), { max: 1, onnotice() {} });
  const connection = await session.reserve();
  await connection.unsafe(`begin; ${statement}`);
  return () => session.end({ timeout: 0 });
}

/** The sessions that wait for a lock, each with its user and the tables that it has begun to write. */
export function waitingSessions(database) {
  return database.query(`
    select pid, usename as user, array(
      select relation::regclass::text from pg_locks l
      where l.pid = a.pid and granted and mode = 'RowExclusiveLock') as written
    from pg_stat_activity a where wait_event_type = 'Lock'`);
}

/** Two servers, started together on an empty PostgreSQL and one bucket. Filled in before the first test. */
export function useCluster(scan: object) {
  const cluster = { database: undefined, servers: [] };
  let store: Awaited<ReturnType<typeof startSeaweed>>;

  beforeAll(async () => {
    store = await startSeaweed();
    const database = await startPostgres();
    cluster.database = database;
    for (const user of DATABASE_USERS) await database.query(`create user ${user} superuser`);

    // A table of this name, not yet committed, stalls both until they are sure to migrate at once.
    const release = await hold(database, 'create table parapet_migrations ()');
    const settings = { ...store.settings, scan, auth: { secret: 'the secret that both servers share' } };
    const starting = Promise.all(
      DATABASE_USERS.map(async (user, at) => {
        cluster.servers[at] = await startServer({ settings, databaseUrl: database.urlFor(user) });
      }),
    );
    const bothWait = vi.waitUntil(async () => (await waitingSessions(database)).length === 2, 120_000);
    await Promise.all([starting, bothWait.finally(release)]);
    await database.query(`
      insert into accounts (username, password_hash, is_admin, _permissions)
      values ('admin', '${cheapHash('admin-pass')}', true, '{}')`);
  });

  afterAll(async () => {
    await Promise.all(cluster.servers.map((server) => server.stop()));
    await Promise.all([cluster.database?.stop(), store?.stop()]);
  });
  return cluster;
}
