import { Hono, type MiddlewareHandler } from 'hono';
import type { Settings } from '../config/settings.ts';
import { applyMigrations } from '../db/migrate.ts';
import type { Db } from '../platform/db.ts';
import { forgetOldFailures, signInSchema } from '../sign-in/throttle.ts';
import { managementRoutes } from './admin/routes.ts';
import { activityOf } from './audit/activity.ts';
import { forgetOldAudit } from './audit/retention.ts';
import { blocklistRoutes } from './blocklist/routes.ts';
import { createExchange, type Exchange, type TaxiiEnv, type TaxiiOptions } from './exchange.ts';
import { ensureIndexes } from './migrations/indexes.ts';
import { taxiiSchema } from './migrations/schema.ts';
import { forgetOldResults } from './v1/result-sets.ts';
import { taxii1Services } from './v1/routes.ts';
import { assignLevelsInAdvance } from './v2/assign-levels.ts';
import { indexValuesInAdvance } from './v2/index-values.ts';
import { taxii2Routes } from './v2/routes.ts';
import { forgetOldStatuses } from './v2/statuses.ts';

export { createFeedWorker, type FeedWorker } from './feeds/worker.ts';
export { isUnused, seedTaxii } from './seed.ts';
export { logAuthenticationDefaults } from './v1/services.ts';

/** `lib` starts no timers, so requests flush the audit counts when due. Health checks never do. */
function flushAuditWhenDue({ activity, logger }: Exchange): MiddlewareHandler<TaxiiEnv> {
  return async (c, next) => {
    await next();
    if (activity.isDue && c.res.status < 500 && !/\/management\/(health|ready)$/.test(c.req.path))
      await activity.flushIfDue(logger);
  };
}

export function createTaxiiApp(options: TaxiiOptions): Hono<TaxiiEnv> {
  const exchange = createExchange(options);
  return new Hono<TaxiiEnv>()
    .use(flushAuditWhenDue(exchange))
    .route('/', blocklistRoutes(exchange))
    .route('/', taxii2Routes(exchange))
    .route('/management', managementRoutes(exchange))
    .use(taxii1Services(exchange));
}

export async function migrateTaxii(db: Db): Promise<string[]> {
  return [...(await applyMigrations(db, [signInSchema, taxiiSchema])), ...(await ensureIndexes(db))];
}

/** Without settings the audit trail is kept, since its retention is not known. */
export async function maintainTaxii(db: Db, settings?: Settings, signal?: AbortSignal): Promise<void> {
  await activityOf(db).flush();
  await forgetOldAudit(db, settings?.audit.retention_days ?? 0);
  await forgetOldFailures(db);
  await forgetOldStatuses(db);
  await forgetOldResults(db);
  await assignLevelsInAdvance(db);
  await indexValuesInAdvance(db, signal);
}
