import type { TaxiiClient } from '../../lib/client/taxii.ts';
import { quote } from '../../lib/core/refusal.ts';
import type { CollectionReply } from '../../lib/taxii/admin/directory-replies.ts';
import { TLP_NAMES, type TlpName, tlpNameOf } from '../../lib/taxii/tlp/levels.ts';
import type { Command, Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import type { Output } from '../terminal/output.ts';
import { clearableText, requireChange, showWarnings } from './edits.ts';
import { locateCollection, ROOT_OPTION } from './locate.ts';

const LEVELS = `${TLP_NAMES.join(', ')} or all`;
const SHARED_OPTIONS = {
  '--public': 'Let anyone read it',
  '--public-write': 'Let anyone add to it',
  '--hidden': 'Show it only to accounts with a right on it',
  '--max-tlp <level>': `The most that it takes: ${LEVELS}. A public one starts at clear`,
};

function maxTlpOf(input: Input): TlpName | null | undefined {
  const text = input.text('max-tlp');
  if (text === undefined) return undefined;
  const level = text === 'all' ? null : tlpNameOf(text);
  if (level === undefined) throw new UsageError(`--max-tlp must be ${LEVELS}, not ${quote(text)}`);
  return level;
}

function report(output: Output, verb: string, collection: CollectionReply): void {
  const { title, id, max_tlp } = collection;
  output.result(collection, `${verb} collection ${title} with ID ${id}`);
  if (max_tlp && !output.json) output.note(`It takes nothing above TLP:${max_tlp.toUpperCase()}`);
  showWarnings(output, [collection]);
}

export const collectionCommands: Command<TaxiiClient>[] = [
  {
    name: 'collection list',
    summary: 'List the TAXII 2 collections',
    options: { '--api-root-id <root>': 'Only those of this root: its UUID, its slug or "default"' },
    examples: ['', '--api-root-id default --json'],
    async run(input, output, connect) {
      const root = input.text('api-root-id');
      const collections = await (await connect()).management.listCollections(root);
      output.table('collection', collections, {
        ID: (collection) => collection.id,
        TITLE: (collection) => collection.title,
        ALIAS: (collection) => collection.alias,
        PUBLIC: (collection) => collection.is_public,
        HIDDEN: (collection) => collection.hidden,
        'MAX TLP': (collection) => collection.max_tlp ?? 'all',
        'API ROOT': (collection) => collection.api_root_title,
      });
      showWarnings(output, collections);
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
      ...SHARED_OPTIONS,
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
        hidden: input.flag('hidden'),
        max_tlp: maxTlpOf(input),
      };
      report(output, 'Created', await (await connect()).management.addCollection(root, fields));
    },
  },
  {
    name: 'collection edit',
    summary: 'Change a TAXII 2 collection, keeping its objects',
    options: {
      '--id <collection>': 'The collection: a UUID or an alias (required)',
      ...ROOT_OPTION,
      '--title <title>': 'A new title',
      '--description <text>': 'What it holds; empty to remove it',
      '--alias <alias>': 'A new alias, in place of the old one; empty to remove it',
      ...SHARED_OPTIONS,
      '--private': 'Undo --public',
      '--private-write': 'Undo --public-write',
      '--visible': 'Undo --hidden',
    },
    examples: [
      '--id intel --title "Shared intelligence" --max-tlp amber',
      '--id phishing --private --hidden',
    ],
    async run(input, output, connect) {
      const name = input.required('id');
      const changes = {
        title: input.text('title'),
        description: clearableText(input, 'description'),
        alias: clearableText(input, 'alias'),
        is_public: input.either('public', 'private'),
        is_public_write: input.either('public-write', 'private-write'),
        hidden: input.either('hidden', 'visible'),
        max_tlp: maxTlpOf(input),
      };
      requireChange(changes);
      const { management, taxii2 } = await connect();
      const { collection } = await locateCollection(taxii2, name, input.text('api-root-id'));
      report(output, 'Changed', await management.updateCollection(collection, changes));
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
