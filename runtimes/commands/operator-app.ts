import { createOperatorApp, migrate } from '../../lib/app.ts';
import { randomSecret } from '../../lib/core/secrets.ts';
import { listTables } from '../../lib/db/catalogue.ts';
import type { Db } from '../../lib/platform/db.ts';
import { activityOf } from '../../lib/taxii/audit/activity.ts';
import { presentColumns } from '../../lib/taxii/migrations/opentaxii-tables.ts';
import { openFileStore } from '../adapters/file-store.ts';
import { nativeHasher } from '../adapters/scrypt.ts';
import type { Fetch } from '../listening/operator-socket.ts';
import type { CommandOptions } from './settings.ts';
import { openDatabase } from './storage.ts';

/** Many programs read DATABASE_URL, so it may well be set for another one. */
async function refuseOthersDatabase(db: Db): Promise<void> {
  const [other] = await listTables(db);
  const [{ isOurs }] = await db<
    [{ isOurs: boolean }]
  >`select to_regclass('parapet_migrations') is not null as "isOurs"`;
  if (!other || isOurs || (await presentColumns(db)).size > 0) return;
  throw new Error(
    `the database at DATABASE_URL has tables such as "${other.name}", but none of Parapet's or OpenTAXII's. Nothing was changed. ` +
      'Unset DATABASE_URL, or give --database-url to add an exchange to that database',
  );
}

/** Opens and migrates the database, and serves the operator's routes inside this process. */
export async function openOperatorApp(
  options: CommandOptions,
  isFromDatabaseUrl = false,
): Promise<{ fetch: Fetch; close(): Promise<void> }> {
  const { settings, only } = options;
  const files = openFileStore(settings);
  const { db, lost, close } = await openDatabase(options);
  try {
    if (isFromDatabaseUrl) await Promise.race([lost, refuseOthersDatabase(db)]);
    await Promise.race([lost, migrate(db, { only })]);
  } catch (error) {
    await close();
    throw error;
  }
  // Nothing signs in here, so any secret will do.
  const auth = { ...settings.auth, secret: settings.auth.secret ?? randomSecret(43) };
  const app = createOperatorApp({
    ...options,
    db,
    settings: { ...settings, auth },
    hasher: nativeHasher,
    files,
  });
  return {
    fetch: (request) => Promise.race([lost, app.fetch(request, {})]),
    close: () => Promise.race([lost, activityOf(db).flush()]).finally(close),
  };
}
