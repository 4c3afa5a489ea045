import { existsSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import type { ServiceChoice } from '../../lib/app.ts';
import { pendingMigrations } from '../../lib/db/migrate.ts';
import { beginWatched } from '../../lib/db/silence.ts';
import type { Sql } from '../../lib/platform/db.ts';
import { signInSchema } from '../../lib/sign-in/throttle.ts';
import { findDifferences } from '../../lib/taxii/migrations/check.ts';
import { pendingIndexes } from '../../lib/taxii/migrations/indexes.ts';
import { taxiiSchema } from '../../lib/taxii/migrations/schema.ts';
import { trackerSchema } from '../../lib/tracker/migrations/index.ts';
import type { CommandOptions } from './settings.ts';
import { openDatabase, withDatabase } from './storage.ts';

export function applyMigrations(options: CommandOptions): Promise<void> {
  return withDatabase(options, async ({ location }, migrated) => {
    for (const step of migrated) process.stdout.write(`Applied ${step}\n`);
    process.stdout.write(`Up to date: ${location}\n`);
  });
}

async function pendingSteps(sql: Sql, { only }: ServiceChoice): Promise<string[]> {
  const schemas = { taxii: [taxiiSchema], tracker: [trackerSchema], both: [taxiiSchema, trackerSchema] };
  const steps: string[] = [];
  for (const schema of [signInSchema, ...schemas[only ?? 'both']]) {
    for (const { name } of await pendingMigrations(sql, schema)) steps.push(`${schema.component}: ${name}`);
  }
  const indexes = only === 'tracker' ? [] : await pendingIndexes(sql);
  return [...steps, ...indexes.map((name) => `${taxiiSchema.component}: index ${name}`)];
}

function section(title: string, lines: string[]): string {
  return `\n${title}:\n${(lines.length > 0 ? lines : ['none']).map((line) => `  - ${line}\n`).join('')}`;
}

/** Reports what migrating would do, in a transaction that cannot write. */
export async function checkMigrations(options: CommandOptions): Promise<void> {
  const { settings, only } = options;
  if (!settings.database.url && !existsSync(join(settings.data_dir, 'database'))) {
    throw new Error(
      `there is no database to check in ${settings.data_dir}; use --data-dir or --database-url`,
    );
  }
  const { db, location, lost, close } = await openDatabase(options);
  const report = beginWatched(db, 'read only', async (sql) => {
    const steps = section('Pending steps', await pendingSteps(sql, options));
    return only === 'tracker'
      ? steps
      : steps + section('Differences from OpenTAXII', await findDifferences(sql));
  });
  const text = await Promise.race([lost, report]).finally(close);
  process.stdout.write(`Checked ${location}. Nothing was changed.\n${text}`);
}
