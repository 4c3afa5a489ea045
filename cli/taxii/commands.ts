import type { Command } from '../terminal/command.ts';
import { accountCommands } from './accounts.ts';
import { apiRootCommands } from './api-roots.ts';
import { auditCommands } from './audit.ts';
import { blocklistCommand } from './blocklist.ts';
import { collectionCommands } from './collections.ts';
import { feedCommands } from './feeds.ts';
import { keyCommands } from './keys.ts';
import { lookupCommand } from './lookup.ts';
import { pullCommand } from './pull.ts';
import { pushCommand } from './push.ts';
import type { Exchange } from './remote.ts';
import { retentionCommands } from './retention.ts';
import { syncCommand } from './sync.ts';

export const taxiiCommands: Command<Exchange>[] = [
  syncCommand,
  ...apiRootCommands,
  ...collectionCommands,
  ...accountCommands,
  ...keyCommands,
  pushCommand,
  pullCommand,
  lookupCommand,
  blocklistCommand,
  ...feedCommands,
  ...retentionCommands,
  ...auditCommands,
];
