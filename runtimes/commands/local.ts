import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { CAC, Command } from 'cac';
import { createOperatorApp, migrate, type ServiceChoice } from '../../lib/app.ts';
import { lastValue } from '../../lib/config/arguments.ts';
import type { Environment } from '../../lib/config/environment.ts';
import { parseSettings, type Settings } from '../../lib/config/settings.ts';
import { randomSecret } from '../../lib/core/secrets.ts';
import { activityOf } from '../../lib/taxii/audit/activity.ts';
import { openFileStore } from '../adapters/file-store.ts';
import { createLogger, type LevelledLogger } from '../adapters/logger.ts';
import { nativeHasher } from '../adapters/scrypt.ts';
import { type Fetch, reachRunningServer } from '../listening/operator-socket.ts';
import type { CommandOptions } from './command.ts';
import { type Flags, loadSettings } from './settings.ts';
import { openDatabase } from './storage.ts';

export interface LocalOptions extends ServiceChoice {
  flags: Flags;
  environment: Environment;
}

/** The operator's routes, wherever they are served. Requests may name any origin. */
export interface Local {
  fetch: Fetch;
  close(): Promise<void>;
}

function holdsDatabase(folder: string): boolean {
  return existsSync(join(folder, 'database', 'PG_VERSION'));
}

/** Looks where the settings say and, if they say nothing, from inside a data directory too. */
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

async function openHere(settings: Settings, logger: LevelledLogger, { only }: ServiceChoice): Promise<Local> {
  const files = openFileStore(settings);
  const { db, lost, close } = await openDatabase({ settings, logger });
  try {
    await Promise.race([lost, migrate(db, { only })]);
  } catch (error) {
    await close();
    throw error;
  }
  // Nothing signs in here, so any secret will do.
  const auth = { ...settings.auth, secret: settings.auth.secret ?? randomSecret(43) };
  const app = createOperatorApp({
    db,
    settings: { ...settings, auth },
    logger,
    hasher: nativeHasher,
    files,
    only,
  });
  return {
    fetch: (request) => Promise.race([lost, app.fetch(request, {})]),
    close: () => Promise.race([lost, activityOf(db).flush()]).finally(close),
  };
}

/** A command that is run on the server's machine, with the flags that say where the data is. */
export function localCommand(cli: CAC, name: string, description: string): Command {
  return cli
    .command(name, description)
    .option('--config <file>', 'Work on the database that this settings file names')
    .option('--database-url <url>', 'Work on this PostgreSQL database')
    .option('--data-dir <folder>', 'Work on the embedded database in this folder');
}

export async function localOptions({ flags, environment }: LocalOptions): Promise<CommandOptions> {
  const logger = createLogger({
    SVC_LOG: environment.SVC_LOG || (environment.RUST_LOG ? undefined : 'warn'),
    RUST_LOG: environment.RUST_LOG,
  });
  // Naming a data directory asks for the database in it, whatever another program's variable says.
  const databaseUrl =
    lastValue(flags.databaseUrl) ?? (flags.dataDir ? undefined : environment.DATABASE_URL || undefined);
  const settings = await loadSettings(
    { config: flags.config, dataDir: flags.dataDir, databaseUrl },
    environment,
    logger,
  );
  return { settings, logger };
}

/** Finds the data, and the server if one holds the embedded database. No data directory is ever created. */
export async function findLocal(options: LocalOptions): Promise<CommandOptions & { server?: Fetch }> {
  const { settings, logger } = await localOptions(options);
  if (settings.database.url) return { settings, logger };
  const data_dir = findDataDir(settings);
  return { settings: { ...settings, data_dir }, logger, server: await reachRunningServer(data_dir) };
}

/** Goes through the server when it holds the embedded database, and otherwise mounts the same routes here. */
export async function openLocal(options: LocalOptions): Promise<Local> {
  const { server, settings, logger } = await findLocal(options);
  return server ? { fetch: server, close: async () => {} } : openHere(settings, logger, options);
}
