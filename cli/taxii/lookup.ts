import { stat } from 'node:fs/promises';
import process from 'node:process';
import type { TaxiiClient } from '../../lib/client/taxii.ts';
import { quote } from '../../lib/core/refusal.ts';
import { decodeText } from '../../lib/formats/text/encoding.ts';
import { MAX_LIST_BYTES } from '../../lib/taxii/lookup/limits.ts';
import { readList } from '../../lib/taxii/lookup/list.ts';
import type { Hit, LookupResult } from '../../lib/taxii/lookup/replies.ts';
import { readValue } from '../../lib/taxii/values/value.ts';
import type { Command } from '../terminal/command.ts';
import { PartialFailure, UsageError } from '../terminal/failure.ts';
import { nameOfInput, readWhole } from '../terminal/files.ts';
import type { Output } from '../terminal/output.ts';
import { counted } from '../terminal/text.ts';

const MAX_SKIPPED_SHOWN = 20;
const A_VALUE = 'address, block, domain name, URL, e-mail address or hash';

async function valuesInFile(file: string, output: Output): Promise<string[]> {
  const name = nameOfInput(file);
  const { values, skipped } = readList(decodeText(await readWhole(file, MAX_LIST_BYTES), name));
  for (const { line, text } of skipped.slice(0, MAX_SKIPPED_SHOWN))
    output.note(`Skipped in line ${line} of ${name}: ${quote(text)}`);
  if (skipped.length > MAX_SKIPPED_SHOWN) output.note(`Skipped ${skipped.length - MAX_SKIPPED_SHOWN} more`);
  if (values.length === 0) throw new Error(`There is no ${A_VALUE} in ${name}`);
  return values;
}

/** What is no value is kept, so that the result says so. */
async function valuesInOperand(operand: string): Promise<string[]> {
  // `list.txt` would pass for a domain name. A sample is often named by its hash, which is meant as one.
  const mayBeFile = ['domain', 'url', undefined].includes(readValue(operand)?.kind);
  if (mayBeFile && (await stat(operand).catch(() => undefined))?.isFile())
    throw new UsageError(
      `${quote(operand)} is a file. Read it with --file, or give the name on standard input to look it up`,
    );
  const { values, skipped } = readList(operand);
  return values.length === 0 ? [operand] : [...values, ...skipped.map(({ text }) => text)];
}

function rowsOf({ value, read_as, hits }: LookupResult): { value: string; result: string; hit?: Hit }[] {
  if (hits.length === 0) return [{ value, result: read_as ? 'not_found' : 'not_a_value' }];
  return hits.map((hit) => ({ value, result: hit.state, hit }));
}

export const lookupCommand: Command<TaxiiClient> = {
  name: 'lookup',
  operands: '[...values]',
  summary: 'Find addresses, names, URLs and hashes in every TAXII 2 collection that you may read',
  options: {
    '-f, --file <file>': 'A list, a CSV file or any text; may be repeated (default: standard input)',
    '--found': 'Leave out the values that were not found',
  },
  examples: ["198.51.100.7 'evil[.]example'", '--file alerts.csv --found', '--json < list.txt'],
  async run(input, output, connect) {
    const operands = input.operands.filter((operand) => operand !== '-');
    const files = [
      ...new Set([...input.all('file'), ...input.operands.filter((operand) => operand === '-')]),
    ];
    if (operands.length === 0 && files.length === 0) {
      if (process.stdin.isTTY) throw new UsageError('Give values, --file, or a list on standard input');
      files.push('-');
    }
    const lists = await Promise.all(operands.map(valuesInOperand));
    for (const file of files) lists.push(await valuesInFile(file, output));

    const { management } = await connect();
    const { collections_searched, results } = await management.lookUp([...new Set(lists.flat())]);
    if (collections_searched === 0) throw new Error('There is no TAXII 2 collection that you may read');
    const found = results.filter(({ count }) => count > 0);
    const shown = input.flag('found') ? found : results;
    if (output.json) output.result({ collections_searched, results: shown });
    else {
      output.table('hit', shown.flatMap(rowsOf), {
        VALUE: ({ value }) => value,
        RESULT: ({ result }) => result,
        STATED: ({ hit }) => hit?.stated,
        ALONE: ({ hit }) => hit?.alone,
        COLLECTION: ({ hit }) => hit?.collection_title,
        OBJECT: ({ hit }) => hit?.id,
        NAME: ({ hit }) => hit?.name,
      });
      for (const { value, count, hits } of found)
        if (count > hits.length)
          output.note(`${quote(value)} is in ${count} objects; ${hits.length} are listed`);
      const searched = counted(collections_searched, 'collection');
      output.note(`Found ${found.length} of ${counted(results.length, 'value')} in ${searched}`);
    }
    const [unread, ...others] = results.filter(({ read_as }) => !read_as);
    const more = others.length > 0 ? `, nor are ${others.length} more` : '';
    if (unread) throw new PartialFailure(`${quote(unread.value)} is no ${A_VALUE}${more}`);
  },
};
