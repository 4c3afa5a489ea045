import type { TaxiiClient } from '../../lib/client/taxii.ts';
import type { Command } from '../terminal/command.ts';

export const apiRootCommands: Command<TaxiiClient>[] = [
  {
    name: 'api-root list',
    summary: 'List the API roots',
    examples: ['', '--json'],
    async run(_input, output, connect) {
      const { management } = await connect();
      output.table('API root', await management.listApiRoots(), {
        ID: (root) => root.id,
        TITLE: (root) => root.title,
        DEFAULT: (root) => root.default,
      });
    },
  },
  {
    name: 'api-root add',
    summary: 'Create an API root',
    options: {
      '--title <title>': 'Its title, which also gives its path (required)',
      '--description <text>': 'What it is for',
      '--default': 'Make it the default root',
      '--public': 'Let anyone see it and list its public collections',
    },
    examples: ['--title "Threat Intel" --default'],
    async run(input, output, connect) {
      const fields = {
        title: input.required('title'),
        description: input.text('description'),
        default: input.flag('default'),
        is_public: input.flag('public'),
      };
      const root = await (await connect()).management.addApiRoot(fields);
      output.result(root, `Created API root ${root.title} with ID ${root.id}`);
    },
  },
  {
    name: 'api-root delete',
    summary: 'Delete an API root that has no collections',
    options: { '--id <uuid>': 'The root (required)' },
    examples: ['--id 6f1c0b9e-3a52-4d87-9c14-2b7e5d0a8f63'],
    async run(input, output, connect) {
      const id = input.required('id');
      const root = await (await connect()).management.deleteApiRoot(id);
      output.result(root, `Deleted API root ${root.title} with ID ${root.id}`);
    },
  },
];
