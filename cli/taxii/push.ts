import { type Bundle, surveyBundle } from '../../lib/client/bundle-survey.ts';
import { type Failure, Uploader } from '../../lib/client/bundle-uploader.ts';
import type { TaxiiClient } from '../../lib/client/taxii.ts';
import { BundleReader } from '../../lib/formats/json/bundle-reader.ts';
import type { Command } from '../terminal/command.ts';
import { PartialFailure, UsageError } from '../terminal/failure.ts';
import { canReadTwice, nameOfInput, readText } from '../terminal/files.ts';
import type { Output } from '../terminal/output.ts';
import { counted } from '../terminal/text.ts';
import { COLLECTION_OPTIONS, locateCollection } from './locate.ts';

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

export const pushCommand: Command<TaxiiClient> = {
  name: 'push',
  operands: '<...files>',
  summary: 'Add the objects of STIX bundles or lists to a TAXII 2 collection',
  options: COLLECTION_OPTIONS,
  examples: ['-c intel enterprise-attack.json', '-c intel feeds/*.json.gz', '-c intel - < bundle.json'],
  async run(input, output, connect) {
    const [name, files] = [input.required('collection'), input.operands];
    if (files.indexOf('-') !== files.lastIndexOf('-')) throw new UsageError('- may be given only once');
    const { bundles, total } = await checkFiles(files, output);
    const { taxii2 } = await connect();
    const address = await locateCollection(taxii2, name, input.text('api-root-id'));

    const failures: Failure[] = [];
    const uploader = new Uploader(taxii2, address, (failure) => {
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

    const { stored, failed } = uploader;
    const share = failed > 0 ? `${stored} of ` : '';
    output.result(
      { stored, failed, failures },
      `Pushed ${share}${counted(stored + failed, 'object')} to ${name}`,
    );
    if (failed > 0) throw new PartialFailure(`The server refused ${counted(failed, 'object')}`);
  },
};
