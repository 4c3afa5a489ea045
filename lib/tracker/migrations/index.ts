import type { Schema } from '../../db/migrate.ts';
import { engagements } from './engagements.ts';
import { identity } from './identity.ts';
import { inventory } from './inventory.ts';
import { storedFiles } from './stored-files.ts';

export const trackerSchema: Schema = {
  component: 'tracker',
  oldestPostgres: 14,
  migrations: [identity, engagements, inventory, storedFiles],
};
