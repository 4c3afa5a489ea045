import { onTestFinished } from 'vitest';
import { createPostgresDatabase, queryPostgres } from './databases.ts';

/** For `describe.runIf`: what needs a PostgreSQL server has no embedded counterpart to test. */
export const hasPostgres = Boolean(process.env.TEST_DATABASE_URL);

/** The URL of a new database that lasts as long as the test. */
export async function databaseWith(seedSql = 'select 1'): Promise<string> {
  const { url, drop } = await createPostgresDatabase(process.env.TEST_DATABASE_URL as string);
  onTestFinished(drop);
  await queryPostgres(url, seedSql);
  return url;
}
