import { type Bundle, surveyBundle } from '../../lib/client/bundle-survey.ts';
import { type Failure, Uploader } from '../../lib/client/bundle-uploader.ts';
import { BundleReader } from '../../lib/formats/json/bundle-reader.ts';
import type { Command } from '../terminal/command.ts';
import { PartialFailure, UsageError } from '../terminal/failure.ts';
import { canReadTwice, nameOfInput, readText } from '../terminal/files.ts';
import type { Output } from '../terminal/output.ts';
import { counted } from '../terminal/text.ts';
import { destinationOf } from './destination.ts';
import { FAR_COLLECTION_OPTIONS, findFarCollection } from './far-collection.ts';
import type { Exchange } from './remote.ts';

/** Reads the files through, so that a broken one changes nothing. Gives the total, unless one is a pipe. */
async function checkFiles(files: string[], output: Output): Promise<{ bundles: Bundle[]; total?: number }> {
  const bundles: Bundle[] = [];
  let [total, isComplete] = [0, true];
  for (const file of files) {
    const name = nameOfInput(file);
    const read = (): AsyncGenerator<Uint8Array[]> => new BundleReader(name).read(readText(file));
    if (await canReadTwice(file)) {
      const bundle = await surveyBundle(name, read, (count) =>
        output.progress('Checking', 'object', total + count),
      );
      bundles.push(bundle);
      total += bundle.count;
    } else {
      bundles.push({ name, read, markings: new Set() });
      isComplete = false;
    }
  }
  return { bundles, total: isComplete ? total : undefined };
}

export const pushCommand: Command<Exchange> = {
  name: 'push',
  operands: '<...files>',
  summary: 'Add the objects of STIX bundles or lists to a TAXII 2 collection',
  options: FAR_COLLECTION_OPTIONS,
  examples: ['-c intel enterprise-attack.json', '-c intel feeds/*.json.gz', '-c intel - < bundle.json'],
  async run(input, output, connect) {
    const [name, files] = [input.text('collection') ?? 'the collection', input.operands];
    if (files.indexOf('-') !== files.lastIndexOf('-')) throw new UsageError('- may be given only once');
    const { bundles, total } = await checkFiles(files, output);
    const destination = destinationOf(await findFarCollection(input, output, connect));

    const failures: Failure[] = [];
    const uploader = new Uploader(destination, (failure) => {
      if (output.json) failures.push(failure);
      else output.note([failure.file, failure.id, failure.message].filter(Boolean).join(': '));
    });
    await uploader.learnLimit();
    try {
      for await (const _ of uploader.upload(bundles))
        output.progress('Pushing', 'object', uploader.stored + uploader.failed, total);
    } catch (error) {
      if (uploader.stored > 0)
        output.note(`Stopped after ${counted(uploader.stored, 'object')}; pushing them again is safe`);
      throw error;
    }

    const { stored, failed, pending } = uploader;
    const share = failed > 0 ? `${stored + pending} of ` : '';
    output.result(
      { stored, failed, failures, ...(pending > 0 && { pending }) },
      `Pushed ${share}${counted(stored + pending + failed, 'object')} to ${name}`,
    );
    if (pending > 0) output.note(`The server has yet to store or refuse ${counted(pending, 'object')}`);
    if (failed > 0) throw new PartialFailure(`The server refused ${counted(failed, 'object')}`);
  },
};
