import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import process from 'node:process';
import type { Options } from '../../cli/terminal/command.ts';
import { type ClientOptions, HttpClient } from '../../lib/client/http.ts';
import { parseSettings, type Settings } from '../../lib/config/settings.ts';
import { createLogger } from '../adapters/logger.ts';
import { type Fetch, reachRunningServer } from '../listening/operator-socket.ts';
import { type CommandOptions, type Flags, loadSettings } from './settings.ts';

/** The options that tell a command on the server's machine where the data is. */
export const LOCAL_OPTIONS: Options = {
  '--config <file>': 'Work on the database that this settings file names',
  '--database-url <url>': 'Work on this PostgreSQL database',
  '--data-dir <folder>': 'Work on the embedded database in this folder',
};

function holdsDatabase(folder: string): boolean {
  return existsSync(join(folder, 'database', 'PG_VERSION'));
}

/** Uses `data_dir`. If that is the default and holds no database, tries the working folder and its parents. */
function findDataDir({ data_dir }: Settings): string {
  if (holdsDatabase(data_dir)) return resolve(data_dir);
  if (data_dir === parseSettings().data_dir) {
    for (let folder = resolve(); folder !== dirname(folder); folder = dirname(folder)) {
      if (holdsDatabase(folder)) return folder;
    }
  }
  throw new Error(
    `there is no database in ${resolve(data_dir)}; run this in or beside the data directory, or give --data-dir, --database-url or --config`,
  );
}

/** The settings that `serve` would use with these flags, and a logger that shows only warnings by default. */
export async function localOptions(flags: Flags): Promise<CommandOptions> {
  const logger = createLogger(
    process.env.SVC_LOG || process.env.RUST_LOG ? process.env : { SVC_LOG: 'warn' },
  );
  return { settings: await loadSettings(flags, process.env, logger), logger };
}

/** Finds the data, and the server if one holds the embedded database. No data directory is ever created. */
export async function findLocal(flags: Flags): Promise<CommandOptions & { server?: Fetch }> {
  const { settings, logger } = await localOptions(flags);
  if (settings.database.url) return { settings, logger };
  const data_dir = findDataDir(settings);
  return { settings: { ...settings, data_dir }, logger, server: await reachRunningServer(data_dir) };
}

/**
 * A client of the operator's routes: those of the server that holds the embedded database, or else our own.
 * For our own, `opened` is the kind of database.
 */
export async function openLocal(
  flags: Flags,
  only: CommandOptions['only'],
  isFromDatabaseUrl = false,
): Promise<{
  http: HttpClient;
  server: ClientOptions;
  opened?: 'embedded' | 'postgresql';
  close(): Promise<void>;
}> {
  const { server, ...options } = await findLocal(flags);
  const { fetch, close } = server
    ? { fetch: server, close: async () => {} }
    : await (await import('./operator-app.ts')).openOperatorApp({ ...options, only }, isFromDatabaseUrl);
  const kind = options.settings.database.url ? 'postgresql' : 'embedded';
  const inside = { url: 'http://localhost', fetch };
  return { http: new HttpClient(inside), server: inside, opened: server ? undefined : kind, close };
}
