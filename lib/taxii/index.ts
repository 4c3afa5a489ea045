import { Hono } from 'hono';
import { applyMigrations } from '../db/migrate.ts';
import type { Db } from '../platform/db.ts';
import { forgetOldFailures, signInSchema } from '../sign-in/throttle.ts';
import { managementRoutes } from './admin/routes.ts';
import { createExchange, type TaxiiEnv, type TaxiiOptions } from './exchange.ts';
import { ensureIndexes } from './migrations/indexes.ts';
import { taxiiSchema } from './migrations/schema.ts';
import { gradeAhead } from './tlp/grading.ts';
import { forgetOldResults } from './v1/result-sets.ts';
import { taxii1Services } from './v1/routes.ts';
import { taxii2Routes } from './v2/routes.ts';
import { forgetOldStatuses } from './v2/statuses.ts';

export { seedTaxii } from './seed.ts';
export { logAuthenticationDefaults } from './v1/services.ts';

export function createTaxiiApp(options: TaxiiOptions): Hono<TaxiiEnv> {
  const exchange = createExchange(options);
  return new Hono<TaxiiEnv>()
    .route('/', taxii2Routes(exchange))
    .route('/management', managementRoutes(exchange))
    .use(taxii1Services(exchange));
}

export async function migrateTaxii(db: Db): Promise<string[]> {
  return [...(await applyMigrations(db, [signInSchema, taxiiSchema])), ...(await ensureIndexes(db))];
}

export async function maintainTaxii(db: Db): Promise<void> {
  await forgetOldFailures(db);
  await forgetOldStatuses(db);
  await forgetOldResults(db);
  await gradeAhead(db);
}
