import { randomUUID } from 'node:crypto';
import type { TaxiiClient } from '../../lib/client/taxii.ts';
import type { CollectionAddress, ObjectQuery, Taxii2Client } from '../../lib/client/taxii2.ts';
import { nearest } from '../../lib/config/nearest.ts';
import { quote } from '../../lib/core/refusal.ts';
import { BundleReader, joinObjects } from '../../lib/formats/json/bundle-reader.ts';
import { MATCH_FIELDS } from '../../lib/taxii/v2/match/fields.ts';
import type { Command, Input } from '../terminal/command.ts';
import { endingOf, requireEndingFor } from '../terminal/endings.ts';
import { UsageError } from '../terminal/failure.ts';
import { writeWhole } from '../terminal/files.ts';
import { counted } from '../terminal/text.ts';
import { COLLECTION_OPTIONS, locateCollection } from './locate.ts';

const FIELDS = ['id', 'type', 'version', 'spec_version', ...MATCH_FIELDS];

export function queryOf(input: Input): ObjectQuery {
  const listOf = (option: string): string | undefined =>
    input.flag(option) ? input.all(option).join(',') : undefined;
  const query: ObjectQuery = {
    added_after: input.instant('added-after'),
    'match[id]': listOf('id'),
    'match[type]': listOf('type'),
    'match[version]': listOf('versions'),
    'match[spec_version]': listOf('spec-version'),
  };
  for (const pair of input.all('match')) {
    const [, field, value] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
    if (!field) throw new UsageError(`--match must be FIELD=VALUE, not ${quote(pair)}`);
    if (!FIELDS.includes(field))
      throw new UsageError(`Unknown match field ${quote(field)}; did you mean ${nearest(field, FIELDS)}?`);
    const earlier = query[`match[${field}]`];
    query[`match[${field}]`] = earlier ? `${earlier},${value}` : value;
  }
  return query;
}

async function* everyPage(
  taxii2: Taxii2Client,
  address: CollectionAddress,
  query: ObjectQuery,
): AsyncGenerator<Uint8Array[]> {
  for (let next: string | undefined; ; ) {
    const page = new BundleReader("The server's answer");
    yield* page.read(taxii2.objectPage(address, { ...query, next }));
    if (page.members.get('more') !== true) return;
    const following = page.members.get('next');
    if (typeof following !== 'string' || following === next)
      throw new Error('The server has more objects, but does not say where they start');
    next = following;
  }
}

export const pullCommand: Command<TaxiiClient> = {
  name: 'pull',
  summary: 'Write the objects of a TAXII 2 collection as one STIX bundle',
  options: {
    ...COLLECTION_OPTIONS,
    '-o, --output <file>': 'Where to write, gzipped if it ends in .gz (default: standard output)',
    '--type <types>': 'Only these STIX types, separated by commas',
    '--id <ids>': 'Only these objects, separated by commas',
    '--match <field=value>': 'Only objects with this value, such as tlp=green; may be repeated',
    '--added-after <time>': 'Only what arrived after this time',
    '--versions <versions>': 'last (the default), first, all, or timestamps',
    '--spec-version <version>': 'Only STIX 2.0 or 2.1',
  },
  examples: [
    '-c intel -o intel.json',
    '-c intel --type indicator --added-after 2024-06-01',
    '-c attack --match external_id=T1059',
  ],
  async run(input, output, connect) {
    const [name, query, file = '-'] = [input.required('collection'), queryOf(input), input.text('output')];
    requireEndingFor('JSON', file, endingOf(file.replace(/\.gz$/i, '')));
    const { taxii2 } = await connect();
    const address = await locateCollection(taxii2, name, input.text('api-root-id'));
    // Only a STIX 2.0 bundle states its version.
    const version = query['match[spec_version]'] === '2.0' ? ',"spec_version":"2.0"' : '';
    const head = `{"type":"bundle","id":"bundle--${randomUUID()}"${version}`;

    let pulled = 0;
    async function* bundle(): AsyncGenerator<Uint8Array> {
      for await (const objects of everyPage(taxii2, address, query)) {
        yield joinObjects(pulled === 0 ? `${head},"objects":[\n` : ',\n', objects, ',\n');
        pulled += objects.length;
        output.progress('Pulling', 'object', pulled);
      }
      // STIX allows no empty list.
      yield new TextEncoder().encode(pulled === 0 ? `${head}}\n` : '\n]}\n');
    }

    if (file === '-') return output.document(bundle());
    await writeWhole(file, bundle());
    output.result({ pulled, file }, `Pulled ${counted(pulled, 'object')} to ${file}`);
  },
};
