import { migrate } from '../../lib/app.ts';
import type { Database } from '../adapters/database.ts';
import { openPostgresql } from '../adapters/postgresql/open.ts';
import { openEmbedded } from '../embedded/database.ts';
import type { CommandOptions } from './settings.ts';

export function openDatabase({ settings, logger }: CommandOptions): Promise<Database> {
  const { url } = settings.database;
  return url ? openPostgresql(url, settings.database) : openEmbedded(settings, logger);
}

/** Opens the database that the settings name, migrates it, runs `work` and closes it, whatever happens. */
export async function withDatabase(
  options: CommandOptions,
  work: (database: Database, migrated: string[]) => Promise<void>,
  open = openDatabase,
): Promise<void> {
  const database = await open(options);
  try {
    const working = migrate(database.db, options).then((migrated) => work(database, migrated));
    await Promise.race([database.lost, working]);
  } finally {
    await database.close();
  }
}
