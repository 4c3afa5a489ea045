#!/usr/bin/env node
import process from 'node:process';
import { cac } from 'cac';
import type { ServiceChoice } from '../../lib/app.ts';
import { lastValue } from '../../lib/config/arguments.ts';
import { quote } from '../../lib/core/refusal.ts';
import { version } from '../../package.json';
import { createLogger } from '../adapters/logger.ts';
import { addAccountCommands } from '../commands/account-commands.ts';
import { addBackupCommands } from '../commands/backup-commands.ts';
import type { CommandOptions } from '../commands/command.ts';
import { runProgram } from '../commands/program.ts';
import { addServerCommands } from '../commands/server-commands.ts';
import { type Flags, loadSettings, parapetProfile } from '../commands/settings.ts';

function serviceOf(only: string | undefined): ServiceChoice['only'] {
  if (only === undefined || only === 'taxii' || only === 'tracker') return only;
  throw new Error(`--only must be taxii or tracker, not ${quote(only)}`);
}

async function optionsOf(flags: Flags): Promise<CommandOptions> {
  const logger = createLogger(process.env);
  const only = serviceOf(lastValue(flags.only));
  return { logger, only, settings: await loadSettings(flags, process.env, logger) };
}

const cli = cac('parapet').help().version(version);

const { serve, migrate } = addServerCommands(cli, parapetProfile, optionsOf);
for (const command of [serve, migrate]) {
  command
    .option('--data-dir <folder>', 'Where the embedded database and files are kept (default: parapet-data)')
    .option('--only <service>', 'One service alone: taxii or tracker');
}

addAccountCommands(cli);
addBackupCommands(cli);

await runProgram(cli);
