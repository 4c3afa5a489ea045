import type { CAC, Command } from 'cac';
import { layerSettings } from '../../lib/config/layers.ts';
import type { CommandOptions } from './command.ts';
import { checkCommand, migrateCommand } from './migrate.ts';
import { serve } from './serve.ts';
import type { Flags, Profile } from './settings.ts';

type CommandName = 'serve' | 'migrate';

/** Gives a program `serve` and `migrate`, and returns them for flags of its own. */
export function addServerCommands(
  cli: CAC,
  { usualFiles, defaults }: Profile,
  optionsOf: (flags: Flags, command: CommandName) => Promise<CommandOptions>,
): Record<CommandName, Command> {
  const { port, bind_address } = layerSettings(defaults);
  const command = (name: CommandName, description: string): Command =>
    cli
      .command(name, description)
      .option('--config <file>', `Settings file (default: the first of ${usualFiles.join(', ')})`)
      .option('--database-url <url>', 'The PostgreSQL database to use');

  return {
    serve: command('serve', 'Run the server')
      .option('--port <port>', `Port to listen on; 0 takes a free one (default: ${port})`)
      .option('--bind <address>', `Address to listen on (default: ${bind_address})`)
      .action(async (flags: Flags) => serve(await optionsOf(flags, 'serve'))),
    migrate: command('migrate', 'Bring the database up to date, and exit')
      .option('--check', 'Change nothing: list the pending steps, and what will differ from OpenTAXII')
      .action(async (flags: Flags) =>
        (flags.check ? checkCommand : migrateCommand)(await optionsOf(flags, 'migrate')),
      ),
  };
}
