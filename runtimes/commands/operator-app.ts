import { createOperatorApp, migrate } from '../../lib/app.ts';
import { randomSecret } from '../../lib/core/secrets.ts';
import { activityOf } from '../../lib/taxii/audit/activity.ts';
import { openFileStore } from '../adapters/file-store.ts';
import { nativeHasher } from '../adapters/scrypt.ts';
import type { Fetch } from '../listening/operator-socket.ts';
import type { CommandOptions } from './settings.ts';
import { openDatabase } from './storage.ts';

/** Opens and migrates the database, and serves the operator's routes inside this process. */
export async function openOperatorApp(
  options: CommandOptions,
): Promise<{ fetch: Fetch; close(): Promise<void> }> {
  const { settings, only } = options;
  const files = openFileStore(settings);
  const { db, lost, close } = await openDatabase(options);
  try {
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
