#!/usr/bin/env node
import process from 'node:process';
import { cac } from 'cac';
import { version } from '../../package.json';
import { createLogger } from '../adapters/logger.ts';
import { runProgram } from '../commands/program.ts';
import { addServerCommands } from '../commands/server-commands.ts';
import { loadSettings, taxiiServerProfile } from '../commands/settings.ts';

const cli = cac('taxii-server').help().version(version);

const { serve } = addServerCommands(cli, taxiiServerProfile, async (flags, command) => {
  const logger = createLogger(process.env);
  const settings = await loadSettings(flags, process.env, logger, taxiiServerProfile);
  const missing = [
    !settings.database.url && 'database.url (or SVC_TAXII_DB_CONNECTION)',
    command === 'serve' && !settings.auth.secret && 'auth.secret (or SVC_TAXII_AUTH_SECRET)',
  ].filter(Boolean);
  if (missing.length > 0) throw new Error(`set ${missing.join(' and ')} in taxii.toml or the environment`);
  return { logger, settings, only: 'taxii' };
});
// This is how cac marks the command that runs when none is named.
serve.alias('!');

await runProgram(cli);
