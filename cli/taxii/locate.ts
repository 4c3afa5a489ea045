import { ApiError } from '../../lib/client/http.ts';
import type { CollectionAddress, Taxii2Client } from '../../lib/client/taxii2.ts';
import { quote } from '../../lib/core/refusal.ts';

export const ROOT_OPTION = { '--api-root-id <root>': 'Its root, if several have that alias' };
export const COLLECTION_OPTIONS = {
  '-c, --collection <collection>': 'A UUID or an alias (required)',
  ...ROOT_OPTION,
};

/** Finds the one collection with this UUID or alias. The address that it gives holds the UUID. */
export async function locateCollection(
  taxii2: Taxii2Client,
  name: string,
  onlyRoot: string | undefined,
): Promise<CollectionAddress> {
  const found: CollectionAddress[] = [];
  let refusal: Error | undefined;
  for (const root of onlyRoot === undefined ? await taxii2.rootNames() : [onlyRoot]) {
    try {
      found.push({ root, collection: (await taxii2.collection({ root, collection: name })).id });
    } catch (error) {
      // A caller without credentials gets 401 from each root that lacks the collection.
      if (!(error instanceof ApiError) || ![401, 404].includes(error.status)) throw error;
      if (error.status === 401 || onlyRoot !== undefined) refusal = error;
    }
  }
  const [address, other] = found;
  if (!address) throw refusal ?? new Error(`There is no collection ${quote(name)}`);
  if (!other) return address;
  const roots = found.map(({ root }) => root).join(', ');
  throw new Error(`Several API roots have a collection ${quote(name)}; choose with --api-root-id: ${roots}`);
}
