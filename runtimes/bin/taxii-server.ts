#!/usr/bin/env node
import process from 'node:process';
import { runProgram } from '../../cli/terminal/program.ts';
import { version } from '../../package.json';
import { createLogger } from '../adapters/logger.ts';
import { serverCommands } from '../commands/server-commands.ts';
import { flagsOf, loadSettings, taxiiServerProfile } from '../commands/settings.ts';

const { serve, migrate } = serverCommands({
  profile: taxiiServerProfile,
  async configure(input, command) {
    const logger = createLogger(process.env);
    const settings = await loadSettings(flagsOf(input), process.env, logger, taxiiServerProfile);
    const missing = [
      !settings.database.url && 'database.url (or SVC_TAXII_DB_CONNECTION)',
      command === 'serve' && !settings.auth.secret && 'auth.secret (or SVC_TAXII_AUTH_SECRET)',
    ].filter(Boolean);
    if (missing.length > 0) throw new Error(`set ${missing.join(' and ')} in taxii.toml or the environment`);
    return { logger, settings, only: 'taxii' };
  },
});

await runProgram({
  name: 'taxii-server',
  version: `taxii-server/${version}`,
  summary: 'Run a TAXII exchange on PostgreSQL. With no command, it serves',
  commands: [serve, migrate],
  defaultCommand: serve,
  options: { '-v, --version': 'Show the version' },
});
