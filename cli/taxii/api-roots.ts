import type { TaxiiClient } from '../../lib/client/taxii.ts';
import { quote } from '../../lib/core/refusal.ts';
import { listedName, noSuchApiRoot, pickApiRoot } from '../../lib/taxii/v2/root-names.ts';
import type { Command } from '../terminal/command.ts';
import { clearableText, requireChange, showWarnings } from './edits.ts';

async function slugsWithout(
  { management }: TaxiiClient,
  name: string,
  released: string[],
): Promise<string[]> {
  const root = pickApiRoot(await management.listApiRoots(), name);
  if (!root) throw noSuchApiRoot(name);
  const unknown = released.find((slug) => !root.former_slugs.includes(slug));
  if (unknown !== undefined) throw new Error(`${quote(unknown)} is no former slug of this API root`);
  return root.former_slugs.filter((slug) => !released.includes(slug));
}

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
        PUBLIC: (root) => root.is_public,
        PATH: (root) => `/taxii2/${listedName(root)}/`,
      });
    },
  },
  {
    name: 'api-root add',
    summary: 'Create an API root',
    options: {
      '--title <title>': 'Its title, which also gives its path (required)',
      '--description <text>': 'What it is for',
      '--default': 'Make it the default root, as the first one is anyway',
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
    name: 'api-root edit',
    summary: 'Change an API root',
    options: {
      '--id <root>': 'The root: a UUID, a slug or "default" (required)',
      '--title <title>': 'A new title, which gives a new path; the old one keeps answering',
      '--description <text>': 'What it is for; empty to remove it',
      '--default': 'Make it the default root',
      '--not-default': 'Stop it being the default root',
      '--public': 'Let anyone see it and list its public collections',
      '--private': 'Show it only to accounts',
      '--list-by-id': 'List it in discovery by its UUID, as OpenTAXII does',
      '--list-by-name': 'List it in discovery as "default" or by its slug',
      '--release-slug <slug>': 'Stop answering at this former slug; may be repeated',
    },
    examples: ['--id partners --title "Trusted partners"', '--id default --list-by-name'],
    async run(input, output, connect) {
      const [name, released] = [input.required('id'), input.all('release-slug')];
      const changes = {
        title: input.text('title'),
        description: clearableText(input, 'description'),
        default: input.either('default', 'not-default'),
        is_public: input.either('public', 'private'),
        listed_by_id: input.either('list-by-id', 'list-by-name'),
      };
      if (released.length === 0) requireChange(changes);
      const client = await connect();
      const former_slugs = released.length > 0 ? await slugsWithout(client, name, released) : undefined;
      const root = await client.management.updateApiRoot(name, { ...changes, former_slugs });
      output.result(
        root,
        `Changed API root ${root.title} with ID ${root.id}, listed at /taxii2/${listedName(root)}/`,
      );
      showWarnings(output, [root]);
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
