#!/usr/bin/env node
import process from 'node:process';
import { runProgram } from '../../cli/terminal/program.ts';
import { quote } from '../../lib/core/refusal.ts';
import { version } from '../../package.json';
import { createLogger } from '../adapters/logger.ts';
import { operatorCommands } from '../commands/operator-commands.ts';
import { serverCommands } from '../commands/server-commands.ts';
import { flagsOf, loadSettings, parapetProfile } from '../commands/settings.ts';

const { serve, migrate } = serverCommands({
  profile: parapetProfile,
  options: {
    '--data-dir <folder>': 'Where the embedded database and files are kept (default: parapet-data)',
    '--only <service>': 'One service alone: taxii or tracker',
  },
  async configure(input) {
    const logger = createLogger(process.env);
    const only = input.last('only');
    if (only !== undefined && only !== 'taxii' && only !== 'tracker')
      throw new Error(`--only must be taxii or tracker, not ${quote(only)}`);
    return { logger, only, settings: await loadSettings(flagsOf(input), process.env, logger) };
  },
});

await runProgram({
  name: 'parapet',
  version: `parapet/${version}`,
  summary: 'Run and maintain a Parapet server: a TAXII exchange and an engagement tracker',
  commands: [serve, migrate, ...operatorCommands],
  options: { '-v, --version': 'Show the version' },
});
