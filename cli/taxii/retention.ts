import type { TaxiiClient } from '../../lib/client/taxii.ts';
import type { Command, Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import type { Output } from '../terminal/output.ts';
import { counted } from '../terminal/text.ts';
import { COLLECTION_OPTIONS, locateCollection } from './locate.ts';

const SHARED_OPTIONS = {
  '--older-than <age>': 'The same as an age: 12h, 90d, 6w or 1y',
  '--dry-run': 'Count without deleting',
};

function cutoffOf(input: Input, option: string): string | undefined {
  const [instant, ago] = [input.instant(option), input.ago('older-than')];
  if (instant && ago) throw new UsageError(`Give --${option} or --older-than, not both`);
  return instant ?? ago;
}

async function report(
  totals: AsyncIterable<number>,
  noun: string,
  dry_run: boolean,
  output: Output,
): Promise<void> {
  let deleted = 0;
  for await (deleted of totals) output.progress('Deleting', noun, deleted);
  output.result({ deleted, dry_run }, `${dry_run ? 'Would delete' : 'Deleted'} ${counted(deleted, noun)}`);
}

export const retentionCommands: Command<TaxiiClient>[] = [
  {
    name: 'object prune',
    summary: 'Delete old objects from a TAXII 2 collection',
    options: {
      ...COLLECTION_OPTIONS,
      '--added-before <time>': 'Delete the versions that arrived before this time',
      ...SHARED_OPTIONS,
    },
    examples: ['-c intel --older-than 90d --dry-run', '-c intel --added-before 2024-01-01'],
    async run(input, output, connect) {
      const name = input.required('collection');
      const [added_before, dry_run] = [cutoffOf(input, 'added-before'), input.flag('dry-run')];
      if (!added_before) throw new UsageError('Give --older-than or --added-before');
      const { management, taxii2 } = await connect();
      const { collection } = await locateCollection(taxii2, name, input.text('api-root-id'));
      const totals = management.pruneObjects(collection, { added_before, dry_run });
      await report(totals, 'object version', dry_run, output);
    },
  },
  {
    name: 'content delete',
    summary: 'Delete content blocks from TAXII 1 collections',
    options: {
      '-c, --collection <name>': 'A collection; repeat it for several (required)',
      '--begin <time>': 'Delete the blocks labelled after this time',
      '--end <time>': 'Delete the blocks labelled up to this time',
      ...SHARED_OPTIONS,
      '-m, --with-messages': 'Also delete the inbox messages that brought them',
    },
    examples: [
      '-c feed --older-than 1y --with-messages',
      '-c feed -c mail --begin 2024-01-01 --end 2024-02-01',
    ],
    async run(input, output, connect) {
      const collections = input.all('collection');
      const [begin, end, dry_run] = [input.instant('begin'), cutoffOf(input, 'end'), input.flag('dry-run')];
      if (collections.length === 0) throw new UsageError('--collection is required');
      if (!begin && !end) throw new UsageError('Give --begin, --end or --older-than');
      const deletion = { collections, begin, end, with_messages: input.flag('with-messages'), dry_run };
      await report((await connect()).management.deleteContent(deletion), 'content block', dry_run, output);
    },
  },
];
