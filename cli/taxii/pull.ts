import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import type { ObjectQuery } from '../../lib/client/taxii2.ts';
import { joinObjects } from '../../lib/formats/json/bundle-reader.ts';
import { objectsUrlOf, readSource } from '../../lib/upstream/read-source.ts';
import type { Command } from '../terminal/command.ts';
import { endingOf, requireEndingFor } from '../terminal/endings.ts';
import { UsageError } from '../terminal/failure.ts';
import { writeWhole } from '../terminal/files.ts';
import { counted } from '../terminal/text.ts';
import { readCheckpoint, syncFile, writeCheckpoint } from './checkpoint-file.ts';
import { FAR_COLLECTION_OPTIONS, findFarCollection } from './far-collection.ts';
import { queryOf } from './object-query.ts';
import type { Exchange } from './remote.ts';

function withFilters(address: string, query: ObjectQuery): string {
  const url = new URL(address);
  for (const [name, value] of Object.entries(query)) {
    if (value === undefined) continue;
    if (!objectsUrlOf(url)) throw new UsageError("Filters need a collection; --url is not a collection's");
    url.searchParams.set(name, String(value));
  }
  return url.href;
}

export const pullCommand: Command<Exchange> = {
  name: 'pull',
  summary: 'Write the objects of a TAXII 2 collection as one STIX bundle',
  options: {
    ...FAR_COLLECTION_OPTIONS,
    '-o, --output <file>': 'Where to write, gzipped if it ends in .gz (default: standard output)',
    '--checkpoint <file>': 'Only what is new since the last pull that named this file',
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
    '-c intel --checkpoint intel.state -o new.json',
  ],
  async run(input, output, connect) {
    const [query, file = '-', checkpointFile] = [
      queryOf(input),
      input.text('output'),
      input.text('checkpoint'),
    ];
    requireEndingFor('JSON', file, endingOf(file.replace(/\.gz$/i, '')));
    if (
      checkpointFile !== undefined &&
      (/^-?$/.test(checkpointFile) || resolve(checkpointFile) === resolve(file))
    )
      throw new UsageError('--checkpoint needs a file of its own');
    const { source, options } = await findFarCollection(input, output, connect);
    const url = withFilters(source.url, query);
    let checkpoint = checkpointFile ? await readCheckpoint(checkpointFile, url) : {};
    // Only a STIX 2.0 bundle states its version.
    const version = query['match[spec_version]'] === '2.0' ? ',"spec_version":"2.0"' : '';
    const head = `{"type":"bundle","id":"bundle--${randomUUID()}"${version}`;

    let [pulled, isWritten] = [0, false];
    async function* bundle(): AsyncGenerator<Uint8Array> {
      for await (const { objects, checkpoint: reached } of readSource(
        { ...source, url },
        checkpoint,
        options,
      )) {
        checkpoint = reached;
        if (objects.length === 0) continue;
        yield joinObjects(pulled === 0 ? `${head},"objects":[\n` : ',\n', objects, ',\n');
        pulled += objects.length;
        output.progress('Pulling', 'object', pulled);
      }
      // STIX allows no empty list.
      yield new TextEncoder().encode(pulled === 0 ? `${head}}\n` : '\n]}\n');
      // Not reached if the reader of a pipe has left.
      isWritten = true;
    }

    await (file === '-' ? output.document(bundle()) : writeWhole(file, bundle()));
    if (checkpointFile && isWritten) {
      if (file !== '-') await syncFile(file);
      await writeCheckpoint(checkpointFile, url, checkpoint);
    }
    if (file !== '-') output.result({ pulled, file }, `Pulled ${counted(pulled, 'object')} to ${file}`);
  },
};
