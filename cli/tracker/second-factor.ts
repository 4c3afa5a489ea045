import type { Command } from '../terminal/command.ts';
import type { Workspace } from './workspace.ts';

// An API key cannot change its issuer's second factor, so that is done in the panel.
export const secondFactorCommands: Command<Workspace>[] = [
  {
    name: 'second-factor status',
    summary: 'Say whether you have a second factor, and whether the organization requires one',
    examples: [''],
    async run(_input, output, connect) {
      const { tracker } = await connect();
      const { enabled, recovery_codes_left } = await tracker.call('GET /account/second-factor');
      const [org] = (await tracker.call('GET /orgs')).items;
      const required = Boolean(org?.require_second_factor);
      output.result(
        { enabled, recovery_codes_left, required },
        enabled
          ? `You have a second factor. Recovery codes left: ${recovery_codes_left}`
          : 'You have no second factor',
        `The organization ${required ? 'requires' : 'does not require'} one`,
      );
    },
  },
  {
    name: 'second-factor require',
    summary: "Require a second factor of the organization's members",
    options: { '--off': 'Stop requiring it' },
    examples: ['', '--off'],
    async run(input, output, connect) {
      const { tracker } = await connect();
      const org_id = (await tracker.call('GET /me')).org.id;
      const body = { require_second_factor: !input.flag('off') };
      const org = await tracker.call('PATCH /orgs/{org_id}', { org_id, body });
      output.result(
        org,
        `${org.name} ${org.require_second_factor ? 'requires' : 'does not require'} a second factor`,
      );
    },
  },
];
