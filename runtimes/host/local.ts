import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { createOperatorApp, migrate, type ServiceChoice } from '../../lib/app.ts';
import { lastValue } from '../../lib/config/arguments.ts';
import type { Environment } from '../../lib/config/environment.ts';
import { parseSettings, type Settings } from '../../lib/config/settings.ts';
import { randomSecret } from '../../lib/sign-in/secrets.ts';
import { openFileStore } from './file-store.ts';
import { createLogger, type LevelledLogger } from './logger.ts';
import { type Fetch, reachRunningServer } from './operator-socket.ts';
import { nativeHasher } from './scrypt.ts';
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
  return { fetch: (request) => Promise.race([lost, app.fetch(request, {})]), close };
}

/**
 * For commands run on the server's machine. They go through the server when it holds the embedded
 * database, and otherwise mount the same routes in this process. No data directory is ever created.
 */
export async function openLocal({ flags, environment, only }: LocalOptions): Promise<Local> {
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
  if (settings.database.url) return openHere(settings, logger, { only });

  const data_dir = findDataDir(settings);
  const fetch = await reachRunningServer(data_dir);
  return fetch ? { fetch, close: async () => {} } : openHere({ ...settings, data_dir }, logger, { only });
}
