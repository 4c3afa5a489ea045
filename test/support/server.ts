import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { afterAll, beforeAll } from 'vitest';
import { copyEmptyDatabase, createPostgresDatabase, queryEmbedded, queryPostgres } from './databases.ts';
import { scratchFolder } from './paths.ts';
import { type Outcome, type Program, type ProgramOptions, runtime, spawnProgram } from './program.ts';
import type { Row } from './rows.ts';
import { borrowWarmHost } from './warm-host.ts';

export { scratchFolder } from './paths.ts';
export { runProgram } from './program.ts';

export interface ServerOptions extends ProgramOptions {
  /** Written as the TOML file. */
  settings?: object;
  args?: string[];
  /** Run before the first start, so before the migrations. */
  seedSql?: string;
  /** In place of `seedSql`, when it does not matter whether the migrations have run. */
  accountsSql?: string;
  /** A data directory of the caller's, which is kept afterwards. */
  dataDir?: string;
  /** A database of the caller's, which is kept afterwards. */
  databaseUrl?: string;
  /** Use the embedded database even when TEST_DATABASE_URL is set. */
  embedded?: boolean;
  /** For a test that kills the server, shares its database with another program, or checks a password's hash. */
  ownProcess?: boolean;
}

export interface TestServer {
  url: string;
  dataDir: string;
  /** Undefined on the embedded database. */
  databaseUrl: string | undefined;
  /** The running process, which a restart replaces. */
  program: Program;
  pid: number;
  /** Everything printed, by earlier runs too. */
  output(): string;
  /** Ends the server with SIGTERM and removes what was made for it. It cannot be restarted. */
  stop(): Promise<Outcome>;
  /** Ends the process, with SIGKILL unless told otherwise, and keeps the data for `restart`. */
  kill(signal?: NodeJS.Signals): Promise<Outcome>;
  /** Stops the server if it runs, and starts it on the same port and data. */
  restart(): Promise<void>;
  /** On the embedded database this restarts the server, so send several statements at once. */
  sql<Result = Row>(text: string): Promise<Result[]>;
}

/**
 * Starts the built server on a free port, on a new database of TEST_DATABASE_URL or else an embedded one.
 * On PostgreSQL, TEST_SERVER=taxii-server or the `program` option starts the exchange alone.
 */
export async function startServer(options: ServerOptions = {}): Promise<TestServer> {
  const home = scratchFolder();
  const dataDir = options.dataDir ?? join(home, 'data');
  const adminUrl = options.embedded || options.databaseUrl ? undefined : process.env.TEST_DATABASE_URL;
  const ownDatabase = adminUrl ? await createPostgresDatabase(adminUrl) : undefined;
  const databaseUrl = options.databaseUrl ?? ownDatabase?.url;
  const query = (text: string) =>
    databaseUrl ? queryPostgres(databaseUrl, text) : queryEmbedded(dataDir, text);

  const config = join(home, 'settings.toml');
  const name = options.program ?? ((databaseUrl && process.env.TEST_SERVER) || 'parapet');
  const alone = name === 'taxii-server';
  const settings: { auth?: object } = options.settings ?? {};
  const forLoopback = { bind_address: '127.0.0.1', ...settings, auth: { secret: home, ...settings.auth } };
  writeFileSync(config, stringify(alone ? forLoopback : settings));
  const args = alone ? ['--config', config] : ['serve', '--config', config, '--data-dir', dataDir];
  if (databaseUrl) args.push('--database-url', databaseUrl);

  const runs: Program[] = [];
  let port = '0';
  let running = false;

  async function launch() {
    const program = spawnProgram([...args, '--port', port, ...(options.args ?? [])], {
      cwd: home,
      ...options,
      program: name,
    });
    runs.push(program);
    Object.assign(server, { program, pid: program.pid });
    const [, scheme, host, taken] = await program.waitFor(/listening on (\w+):\/\/(\S+):(\d+)\n/);
    server.url = `${scheme}://${host === '0.0.0.0' ? '127.0.0.1' : host}:${taken}`;
    port = taken;
    running = true;
  }

  async function removeData() {
    await ownDatabase?.drop();
    rmSync(home, { recursive: true, force: true });
  }

  const server = {
    dataDir,
    databaseUrl,
    output: () => runs.map((run) => run.output()).join(''),
    kill(signal = 'SIGKILL') {
      running = false;
      return server.program.signal(signal);
    },
    stop: () => server.kill('SIGTERM').finally(removeData),
    async restart() {
      await server.kill('SIGTERM');
      await launch();
    },
    async sql(text: string) {
      if (databaseUrl || !running) return query(text);
      await server.kill('SIGTERM');
      return query(text).finally(launch);
    },
  } as TestServer;

  try {
    if (!databaseUrl && !existsSync(join(dataDir, 'database'))) await copyEmptyDatabase(dataDir);
    const seedSql = options.seedSql ?? options.accountsSql;
    if (seedSql) await query(seedSql);
    await launch();
  } catch (error) {
    await removeData();
    throw error;
  }
  return server;
}

/** As `startServer`, but inside a process that has served before, which is several times quicker. */
async function startWarmServer({ settings = {}, seedSql, accountsSql }: ServerOptions): Promise<TestServer> {
  const home = scratchFolder();
  const [config, dataDir] = [join(home, 'settings.toml'), join(home, 'data')];
  writeFileSync(config, stringify(settings));
  const host = await borrowWarmHost();
  let earlierOutput = '';

  async function launch(port: string) {
    earlierOutput += host.program.output();
    host.program.clearOutput();
    // Seeded rows may hold password hashes that another program made.
    await host.start({ config, port, 'data-dir': dataDir }, Boolean(seedSql));
    const [, url] = await host.program.waitFor(/listening on (\S+)\n|serve failed/);
    if (!url) throw new Error(host.program.output());
    server.url = url;
  }

  const server = {
    dataDir,
    databaseUrl: host.databaseUrl,
    program: host.program,
    pid: host.program.pid,
    output: () => earlierOutput + host.program.output(),
    sql: host.sql,
    kill: () => Promise.reject(new Error('Only a server with `ownProcess` can be killed')),
    async restart() {
      await host.stop();
      await launch(new URL(server.url).port);
    },
    async stop() {
      await host.stop();
      host.release();
      rmSync(home, { recursive: true, force: true });
    },
  } as TestServer;

  await host.emptyDatabase(Boolean(seedSql));
  if (seedSql || accountsSql) await host.query(seedSql ?? accountsSql);
  await launch('0');
  return server;
}

function needsOwnProcess({ settings, seedSql, accountsSql, env = {}, ...others }: ServerOptions): boolean {
  const isOtherProgram = Boolean(process.env.TEST_SERVER);
  // Rows travel from the warm host in V8's format, which Bun does not write.
  const isUnreadable = runtime === 'bun' && !process.env.TEST_DATABASE_URL;
  return isOtherProgram || isUnreadable || Object.values({ ...env, ...others }).some(Boolean);
}

/** One server for a test file or a `describe`. The object is filled in before the first test. */
export function useServer(
  options: ServerOptions | (() => ServerOptions | Promise<ServerOptions>) = {},
): TestServer {
  let server: TestServer | undefined;
  beforeAll(async () => {
    const given = typeof options === 'function' ? await options() : options;
    server = await (needsOwnProcess(given) ? startServer : startWarmServer)(given);
  });
  afterAll(() => server?.stop());
  return new Proxy({} as TestServer, { get: (_target, name) => server?.[name as keyof TestServer] });
}
