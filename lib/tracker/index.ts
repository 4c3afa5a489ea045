import type { Hono } from 'hono';
import { applyMigrations } from '../db/migrate.ts';
import { createReadiness } from '../monitoring/readiness.ts';
import type { Db } from '../platform/db.ts';
import { type FileStore, noFileStore } from '../platform/file-store.ts';
import type { Connection } from '../platform/host.ts';
import { forgetOldFailures, signInSchema } from '../sign-in/throttle.ts';
import { sweepLooseFiles } from './files/lifecycle.ts';
import { forgetOldUploads } from './findings/uploads.ts';
import { forgetExpiredSessions } from './identity/sessions.ts';
import { forgetExpiredInvitations } from './invitations/service.ts';
import { trackerSchema } from './migrations/index.ts';
import { type Topics, type TrackerOptions, withTrackerDefaults } from './operations/host.ts';
import { forgetOldReplies } from './server/idempotency.ts';
import { createRouter } from './server/router.ts';
import { api } from './server/topics.ts';
import { forgetOldAttempts } from './single-sign-on/attempts.ts';

export { needsSetup } from './identity/users.ts';
export type { TrackerOptions } from './operations/host.ts';
export { createScanWorker, type ScanWorker } from './scans/worker/index.ts';
export { createTrackerOperatorApp, type OperatorKey } from './server/operator-app.ts';

/** The engagement tracker, under `/api/v1`, with any `added` operations. Run `migrate` first. */
export function createTrackerApp(
  options: TrackerOptions,
  added: Topics = {},
): Hono<{ Bindings: Connection }> {
  const topics = { ...(api as Topics), ...added };
  const host = withTrackerDefaults(options);
  const requireReady = createReadiness(host, options.files);
  return createRouter({ ...host, topics, requireReady }, Object.values(topics).flat());
}

export function migrateTracker(db: Db): Promise<string[]> {
  return applyMigrations(db, [signInSchema, trackerSchema]);
}

export async function maintainTracker(db: Db, files: FileStore = noFileStore): Promise<void> {
  await forgetOldFailures(db);
  await forgetExpiredSessions(db);
  await forgetExpiredInvitations(db);
  await forgetOldAttempts(db);
  await forgetOldReplies(db);
  await forgetOldUploads(db);
  await sweepLooseFiles({ db, files });
}
