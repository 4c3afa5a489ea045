import { migrate } from '../../lib/app.ts';
import type { CommandOptions } from './command.ts';
import type { Database } from './database.ts';
import { openEmbedded } from './embedded/database.ts';
import { openPostgresql } from './postgresql.ts';

/** Opens the database that the settings name, migrates it, runs `work` and closes it, whatever happens. */
export async function withDatabase(
  { settings, logger, only }: CommandOptions,
  work: (database: Database, migrated: string[]) => Promise<void>,
): Promise<void> {
  const { url } = settings.database;
  const database = await (url ? openPostgresql(url, settings.database) : openEmbedded(settings, logger));
  try {
    const working = migrate(database.db, { only }).then((migrated) => work(database, migrated));
    await Promise.race([database.lost, working]);
  } finally {
    await database.close();
  }
}
