import type { TaxiiClient } from '../../lib/client/taxii.ts';
import type { Command } from '../terminal/command.ts';
import { USERNAME } from './accounts.ts';

export const keyCommands: Command<TaxiiClient>[] = [
  {
    name: 'account key add',
    summary: 'Make a key for a machine, and print it once',
    options: {
      ...USERNAME,
      '--name <name>': 'What it is for (required)',
      '--expires <time>': 'When it expires (default: never)',
    },
    examples: ['--username analyst --name siem', '--username analyst --name trial --expires 2040-01-31'],
    async run(input, output, connect) {
      const username = input.required('username');
      const given = { name: input.required('name'), expires_at: input.instant('expires') };
      const issued = await (await connect()).management.addKey(username, given);
      if (!output.json) output.note(`Made key ${issued.id} for ${username}. It is not shown again`);
      output.result(issued, issued.key);
    },
  },
  {
    name: 'account key list',
    summary: "List an account's keys",
    options: USERNAME,
    examples: ['--username analyst'],
    async run(input, output, connect) {
      const username = input.required('username');
      output.table('key', await (await connect()).management.listKeys(username), {
        ID: (key) => key.id,
        NAME: (key) => key.name,
        CREATED: (key) => key.created_at,
        EXPIRES: (key) => key.expires_at ?? 'never',
        USED: (key) => key.last_used_at ?? 'never',
      });
    },
  },
  {
    name: 'account key revoke',
    summary: 'Revoke a key, and the tokens that were issued for it',
    options: { ...USERNAME, '--id <id>': 'The key (required)' },
    examples: ['--username analyst --id 3'],
    async run(input, output, connect) {
      const [username, id] = [input.required('username'), input.required('id')];
      const key = await (await connect()).management.revokeKey(username, id);
      output.result(key, `Revoked key ${key.id} (${key.name}) of ${username}`);
    },
  },
];
