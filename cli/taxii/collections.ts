import type { TaxiiClient } from '../../lib/client/taxii.ts';
import type { Command } from '../terminal/command.ts';

export const collectionCommands: Command<TaxiiClient>[] = [
  {
    name: 'collection list',
    summary: 'List the TAXII 2 collections',
    options: { '--api-root-id <root>': 'Only those of this root: its UUID, its slug or "default"' },
    examples: ['', '--api-root-id default --json'],
    async run(input, output, connect) {
      const root = input.text('api-root-id');
      output.table('collection', await (await connect()).management.listCollections(root), {
        ID: (collection) => collection.id,
        TITLE: (collection) => collection.title,
        ALIAS: (collection) => collection.alias,
        PUBLIC: (collection) => collection.is_public,
      });
    },
  },
  {
    name: 'collection add',
    summary: 'Create a TAXII 2 collection',
    options: {
      '--api-root-id <root>': 'Its root: a UUID, a slug or "default" (required)',
      '--title <title>': 'Its title (required)',
      '--description <text>': 'What it holds',
      '--alias <alias>': 'A name to use in place of its UUID, unique in the root',
      '--public': 'Let anyone read it',
      '--public-write': 'Let anyone add to it',
    },
    examples: ['--api-root-id default --title "Phishing" --alias phishing'],
    async run(input, output, connect) {
      const root = input.required('api-root-id');
      const fields = {
        title: input.required('title'),
        description: input.text('description'),
        alias: input.text('alias'),
        is_public: input.flag('public'),
        is_public_write: input.flag('public-write'),
      };
      const collection = await (await connect()).management.addCollection(root, fields);
      output.result(collection, `Created collection ${collection.title} with ID ${collection.id}`);
    },
  },
  {
    name: 'collection delete',
    summary: 'Delete a TAXII 2 collection and its objects',
    options: { '--id <uuid>': 'The collection (required)' },
    examples: ['--id 0d4e7a21-95bc-4f36-8a70-c3e19b6f5d28'],
    async run(input, output, connect) {
      const id = input.required('id');
      const collection = await (await connect()).management.deleteCollection(id);
      output.result(collection, `Deleted collection ${collection.title} with ID ${collection.id}`);
    },
  },
];
