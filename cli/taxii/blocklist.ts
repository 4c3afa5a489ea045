import type { TaxiiClient } from '../../lib/client/taxii.ts';
import { quote } from '../../lib/core/refusal.ts';
import { oneOf } from '../../lib/formats/text/words.ts';
import { BLOCKLIST_KINDS, type BlocklistKind } from '../../lib/taxii/blocklist/kinds.ts';
import type { Command, Input } from '../terminal/command.ts';
import { endingOf, requireEndingFor } from '../terminal/endings.ts';
import { UsageError } from '../terminal/failure.ts';
import { writeWhole } from '../terminal/files.ts';
import { counted } from '../terminal/text.ts';
import { COLLECTION_OPTIONS, locateCollection } from './locate.ts';
import { queryOf } from './object-query.ts';

function kindOf(input: Input): BlocklistKind {
  const typed = input.required('kind');
  const kind = BLOCKLIST_KINDS.find((each) => each === typed);
  if (!kind) throw new UsageError(`--kind takes ${oneOf(BLOCKLIST_KINDS)}, not ${quote(typed)}`);
  return kind;
}

/** A terminal is given whole characters, so that it can be kept from control characters. */
async function* inWholeCharacters(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const [decoder, encoder] = [new TextDecoder(), new TextEncoder()];
  for await (const chunk of chunks) yield encoder.encode(decoder.decode(chunk, { stream: true }));
}

export const blocklistCommand: Command<TaxiiClient> = {
  name: 'blocklist',
  summary: "Write the values that a collection's indicators say to block, one a line",
  options: {
    ...COLLECTION_OPTIONS,
    '--kind <kind>': `${oneOf(BLOCKLIST_KINDS)} (required)`,
    '--csv': 'Add the source, confidence and expiry; implied by a file that ends in .csv',
    '-o, --output <file>': 'Where to write, gzipped if it ends in .gz (default: standard output)',
    '--match <field=value>': 'Only indicators with this value, such as confidence-gte=70; may be repeated',
    '--added-after <time>': 'Only what arrived after this time',
  },
  examples: ['-c intel --kind ip', '-c intel --kind domain --match confidence-gte=70 -o domains.csv'],
  async run(input, output, connect) {
    const [name, file = '-'] = [input.required('collection'), input.text('output')];
    const query = { ...queryOf(input), kind: kindOf(input) };
    const ending = endingOf(file.replace(/\.gz$/i, ''));
    const isCsv = input.flag('csv') || ending === 'csv';
    requireEndingFor(isCsv ? 'CSV' : 'plain text', file, ending);
    const { taxii2 } = await connect();
    const address = await locateCollection(taxii2, name, input.text('api-root-id'));
    const { listed, leftOut, content } = await taxii2.blocklist(address, isCsv ? 'csv' : 'txt', query);

    if (file === '-') await output.document(inWholeCharacters(content));
    else {
      await writeWhole(file, content);
      const written = `Wrote ${counted(listed, isCsv ? 'row' : 'value')} to ${file}`;
      output.result({ listed, left_out: leftOut, file }, written);
    }
    if (leftOut > 0) output.note(`Left out ${counted(leftOut, 'value')} that a device cannot block safely`);
  },
};
