import { BundleReader } from '../../lib/client/bundle-reader.ts';
import { type Failure, Uploader } from '../../lib/client/bundle-uploader.ts';
import type { TaxiiClient } from '../../lib/client/taxii.ts';
import type { Command } from '../terminal/command.ts';
import { PartialFailure, UsageError } from '../terminal/failure.ts';
import { canReadTwice, nameOfInput, readText } from '../terminal/files.ts';
import type { Output } from '../terminal/output.ts';
import { counted } from '../terminal/text.ts';
import { COLLECTION_OPTIONS, locateCollection } from './locate.ts';

function objectsIn(file: string): AsyncGenerator<Uint8Array[]> {
  return new BundleReader(nameOfInput(file)).read(readText(file));
}

/** Reads the files through, so that a broken one changes nothing. Gives the count, unless one is a pipe. */
async function checkFiles(files: string[], output: Output): Promise<number | undefined> {
  let [count, isComplete] = [0, true];
  for (const file of files) {
    if (!(await canReadTwice(file))) {
      isComplete = false;
      continue;
    }
    for await (const objects of objectsIn(file)) {
      count += objects.length;
      output.progress('Checking', 'object', count);
    }
  }
  return isComplete ? count : undefined;
}

export const pushCommand: Command<TaxiiClient> = {
  name: 'push',
  operands: '<...files>',
  summary: 'Add the objects of STIX bundles to a TAXII 2 collection',
  options: COLLECTION_OPTIONS,
  examples: ['-c intel enterprise-attack.json', '-c intel feeds/*.json.gz', '-c intel - < bundle.json'],
  async run(input, output, connect) {
    const [name, files] = [input.required('collection'), input.operands];
    if (files.indexOf('-') !== files.lastIndexOf('-')) throw new UsageError('- may be given only once');
    const total = await checkFiles(files, output);
    const { taxii2 } = await connect();
    const address = await locateCollection(taxii2, name, input.text('api-root-id'));

    const failures: Failure[] = [];
    const uploader = new Uploader(taxii2, address, (failure) => {
      if (output.json) failures.push(failure);
      else output.note([failure.file, failure.id, failure.message].filter(Boolean).join(': '));
    });
    await uploader.learnLimit();
    try {
      for (const file of files) {
        for await (const _ of uploader.upload(nameOfInput(file), objectsIn(file)))
          output.progress('Pushing', 'object', uploader.stored + uploader.failed, total);
      }
    } catch (error) {
      if (uploader.stored > 0)
        output.note(`Stopped after ${counted(uploader.stored, 'object')}; pushing them again is safe`);
      throw error;
    }

    const { stored, failed } = uploader;
    output.result({ stored, failed, failures }, `Pushed ${counted(stored, 'object')} to ${name}`);
    if (failed > 0) throw new PartialFailure(`The server refused ${counted(failed, 'object')}`);
  },
};
