import { join } from 'node:path';
import { deserialize } from 'node:v8';
import { copyEmptyDatabase, createPostgresDatabase, queryPostgres } from './databases.ts';
import { scratchFolder } from './paths.ts';
import { spawnProgram } from './program.ts';

const CHANGES_SCHEMA = /\b(alter|create|drop|parapet_migrations)\b/i;
const DROP_SCHEMA = 'drop schema public cascade; create schema public';
const IS_BLOATED = `
  select coalesce(max(pg_relation_size(relid)), 0) > 500000 as "isBloated" from pg_stat_user_tables`;
// Several times quicker than migrating again. As a replica, the session runs no trigger and checks no reference.
const DELETE_ROWS = `
  set local session_replication_role = replica;
  do $$ declare name text; begin
    for name in select tablename from pg_tables where schemaname = 'public' and tablename <> 'parapet_migrations'
    loop execute format('delete from %I', name); end loop;
    perform setval(oid, 1, false) from pg_class where relkind = 'S';
  end $$`;

async function startHost() {
  const program = spawnProgram([], { program: 'parapet-warm-host', optimise: true });
  const [, port] = await program.waitFor(/control port (\d+)\n/);

  async function ask(name: string, fields = {}) {
    const response = await fetch(`http://127.0.0.1:${port}/${name}`, {
      method: 'POST',
      headers: { Connection: 'close' },
      body: JSON.stringify(fields),
    });
    if (!response.ok) throw new Error(await response.text());
    const bytes = Buffer.from(await response.arrayBuffer());
    return bytes.length > 0 ? deserialize(bytes) : undefined;
  }

  const adminUrl = process.env.TEST_DATABASE_URL;
  const databaseUrl = adminUrl ? (await createPostgresDatabase(adminUrl)).url : undefined;
  if (!databaseUrl) {
    const dataDir = scratchFolder();
    await copyEmptyDatabase(dataDir);
    await ask('open', { folder: join(dataDir, 'database') });
  }
  const query = (text: string) => (databaseUrl ? queryPostgres(databaseUrl, text) : ask('sql', { text }));
  let schemaIsUsual = true;

  const host = {
    program,
    databaseUrl,
    /** Leaves no row. The tables may stay, unless `dropTables` is set. */
    async emptyDatabase(dropTables: boolean) {
      const [{ isBloated }] = await query(IS_BLOATED);
      const drops = dropTables || !schemaIsUsual || isBloated;
      await query(drops ? DROP_SCHEMA : DELETE_ROWS);
      if (drops) await query('vacuum pg_attribute');
      schemaIsUsual = !dropTables;
    },
    query,
    sql(text: string) {
      if (CHANGES_SCHEMA.test(text)) schemaIsUsual = false;
      return query(text);
    },
    start: (flags: object, realHashCost: boolean) =>
      ask('start', { realHashCost, flags: { ...flags, 'database-url': databaseUrl } }),
    stop: () => ask('stop'),
    release() {
      program.clearOutput();
      idleHosts.push(host);
    },
  };
  return host;
}

// Test files share their worker's modules, so these outlive a file. A host ends with its worker.
const idleHosts: Awaited<ReturnType<typeof startHost>>[] = [];

/** A process that has served before, if one is free. It holds one server at a time. */
export async function borrowWarmHost() {
  return idleHosts.pop() ?? startHost();
}
