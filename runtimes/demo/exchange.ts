import { HttpClient } from '../../lib/client/http.ts';
import { createTaxiiClient } from '../../lib/client/taxii.ts';
import { stixObjects } from './example/stix.ts';

/** Adds the example's STIX to the collection that a new embedded server starts with, and a feed that mirrors it. */
export async function addExampleStix(
  url: string,
  credentials: { username: string; password: string },
): Promise<void> {
  const { taxii2, management } = createTaxiiClient(new HttpClient({ url, credentials }));
  const envelope = JSON.stringify({ objects: stixObjects });
  const { failure_count, failures } = await taxii2
    .destination({ root: 'default', collection: 'intel' })
    .addObjects(envelope);
  if (failure_count > 0) throw new Error(`the example's STIX was refused: ${JSON.stringify(failures)}`);

  // The demo is its own source, so that it contacts no other machine.
  const description = 'An example feed copies the other collection into this one every minute.';
  const mirror = await management.addCollection('default', {
    title: 'Mirror',
    alias: 'mirror',
    description,
    is_public: false,
    is_public_write: false,
  });
  const source = `${url}/taxii2/default/collections/intel/`;
  await management.addFeed({ url: source, collection: mirror.id, interval_secs: 60, ...credentials });
}
