import type { Command, Input, Options } from '../../cli/terminal/command.ts';
import { layerSettings } from '../../lib/config/layers.ts';
import type { CommandOptions, SettingsProfile } from './settings.ts';

type CommandName = 'serve' | 'migrate';

/** How `parapet` and `taxii-server` differ. */
interface ServerProgram {
  profile: SettingsProfile;
  /** More options for both commands. */
  options?: Options;
  configure(input: Input, command: CommandName): Promise<CommandOptions>;
}

/** The services are imported only once the settings are good, because loading them is most of the start-up time. */
export function serverCommands({ profile, options, configure }: ServerProgram): Record<CommandName, Command> {
  const { port, bind_address } = layerSettings(profile.defaults);
  const shared = {
    '--config <file>': `Settings file (default: the first of ${profile.usualFiles.join(', ')})`,
    '--database-url <url>': 'The PostgreSQL database to use',
    ...options,
  };
  return {
    serve: {
      name: 'serve',
      summary: 'Run the server',
      options: {
        ...shared,
        '--port <port>': `Port to listen on; 0 takes a free one (default: ${port})`,
        '--bind <address>': `Address to listen on (default: ${bind_address})`,
      },
      async run(input) {
        const configured = await configure(input, 'serve');
        await (await import('./serve.ts')).serve(configured);
      },
    },
    migrate: {
      name: 'migrate',
      summary: 'Bring the database up to date, and exit',
      options: {
        ...shared,
        '--check': 'Change nothing: list the pending steps, and what will differ from OpenTAXII',
      },
      async run(input) {
        const configured = await configure(input, 'migrate');
        const { checkMigrations, applyMigrations } = await import('./migrate.ts');
        await (input.flag('check') ? checkMigrations : applyMigrations)(configured);
      },
    },
  };
}
