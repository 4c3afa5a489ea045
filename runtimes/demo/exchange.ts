import { type Credentials, HttpClient } from '../../lib/client/http.ts';
import { Taxii2Client } from '../../lib/client/taxii2.ts';
import { stixObjects } from './example/stix.ts';

/** Adds the example's STIX to the collection that a new embedded server starts with. */
export async function addExampleStix(url: string, credentials: Credentials): Promise<void> {
  const client = new Taxii2Client(new HttpClient({ url, credentials }));
  const envelope = JSON.stringify({ objects: stixObjects });
  const { failure_count, failures } = await client.addObjects(
    { root: 'default', collection: 'intel' },
    envelope,
  );
  if (failure_count > 0) throw new Error(`the example's STIX was refused: ${JSON.stringify(failures)}`);
}
