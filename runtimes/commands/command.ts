import type { ServiceChoice } from '../../lib/app.ts';
import type { Settings } from '../../lib/config/settings.ts';
import type { LevelledLogger } from '../adapters/logger.ts';

/** What a program hands to any of the server's commands. */
export interface CommandOptions extends ServiceChoice {
  settings: Settings;
  logger: LevelledLogger;
}
