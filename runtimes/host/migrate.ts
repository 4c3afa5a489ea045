import process from 'node:process';
import type { CommandOptions } from './command.ts';
import { withDatabase } from './storage.ts';

export function migrateCommand(options: CommandOptions): Promise<void> {
  return withDatabase(options, async ({ location }, migrated) => {
    for (const step of migrated) process.stdout.write(`Applied ${step}\n`);
    process.stdout.write(`Up to date: ${location}\n`);
  });
}
