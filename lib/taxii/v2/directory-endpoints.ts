import type { Account } from '../accounts/accounts.ts';
import type { Exchange, TaxiiContext } from '../exchange.ts';
import { discoverableRoots, may, mayKnowOf, openCollection, openRoot } from './access.ts';
import { type Collection, listCollections } from './collections.ts';
import { dialectOf, listed } from './dialect.ts';
import { stixMediaType, TAXII_MEDIA_TYPE } from './media-types.ts';
import { taxiiJson } from './responses.ts';
import { type ApiRoot, listedName } from './root-names.ts';

const STORED_MEDIA_TYPES = ['2.1', '2.0'].map(stixMediaType);

function describeCollection(collection: Collection, caller: Account | undefined): object {
  return {
    id: collection.id,
    title: collection.title,
    description: collection.description || undefined,
    alias: collection.alias || undefined,
    can_read: may(caller, 'read', collection),
    can_write: may(caller, 'write', collection),
    media_types: STORED_MEDIA_TYPES,
  };
}

export async function getDiscovery(exchange: Exchange, c: TaxiiContext): Promise<Response> {
  const roots = await discoverableRoots(exchange, c);
  const { title, description, contact } = exchange.settings.taxii2;
  const { baseUrl } = exchange.peerOf(c);
  const urlOf = (root: ApiRoot): string => `${baseUrl}/taxii2/${listedName(root)}/`;
  const defaultRoot = roots.find((root) => root.default);
  return taxiiJson({
    title,
    description: description || undefined,
    contact: contact || undefined,
    default: defaultRoot && urlOf(defaultRoot),
    // Clients commonly take the first.
    api_roots: listed(
      dialectOf(exchange.settings),
      roots.toSorted((a, b) => +b.default - +a.default).map(urlOf),
    ),
  });
}

export async function getApiRoot(exchange: Exchange, c: TaxiiContext): Promise<Response> {
  const { root } = await openRoot(exchange, c);
  return taxiiJson({
    title: root.title,
    description: root.description || undefined,
    versions: [TAXII_MEDIA_TYPE],
    max_content_length: exchange.settings.taxii2.max_content_length,
  });
}

export async function getCollections(exchange: Exchange, c: TaxiiContext): Promise<Response> {
  const { caller, root } = await openRoot(exchange, c);
  const collections = (await listCollections(exchange.db, root.id))
    .filter((collection) => mayKnowOf(caller, collection))
    .map((collection) => describeCollection(collection, caller));
  return taxiiJson({ collections: listed(dialectOf(exchange.settings), collections) });
}

export async function getCollection(exchange: Exchange, c: TaxiiContext): Promise<Response> {
  const { caller, collection } = await openCollection(exchange, c, []);
  return taxiiJson(describeCollection(collection, caller));
}
