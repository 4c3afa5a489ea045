#!/usr/bin/env node
import process from 'node:process';
import { type Command, cac } from 'cac';
import type { ServiceChoice } from '../../lib/app.ts';
import { lastValue } from '../../lib/config/arguments.ts';
import { quote } from '../../lib/http/errors.ts';
import { version } from '../../package.json';
import type { CommandOptions } from './command.ts';
import { createLogger } from './logger.ts';
import { migrateCommand } from './migrate.ts';
import { runProgram } from './program.ts';
import { serve } from './serve.ts';
import { type Flags, loadSettings } from './settings.ts';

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

function storageCommand(name: string, description: string): Command {
  return cli
    .command(name, description)
    .option('--config <file>', 'Settings file (default: parapet.toml, taxii.toml or config/taxii.toml)')
    .option('--data-dir <folder>', 'Where the embedded database and files are kept (default: parapet-data)')
    .option('--database-url <url>', 'Use this PostgreSQL instead of the embedded database')
    .option('--only <service>', 'One service alone: taxii or tracker');
}

storageCommand('serve', 'Run the server')
  .option('--port <port>', 'Port to listen on; 0 takes a free one (default: 9000)')
  .option('--bind <address>', 'Address to listen on (default: 127.0.0.1)')
  .action(async (flags: Flags) => serve(await optionsOf(flags)));

storageCommand('migrate', 'Bring the database up to date, and exit').action(async (flags: Flags) =>
  migrateCommand(await optionsOf(flags)),
);

await runProgram(cli);
