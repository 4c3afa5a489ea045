import { conditionsOf, readBundle } from './bundle.ts';
import { CollectionReading } from './collection.ts';
import { hasStatus } from './listing.ts';
import { Remote, TAXII } from './remote.ts';
import { type Batch, type Checkpoint, type ReadOptions, type Source, UpstreamError } from './source.ts';

const ANY_JSON = `${TAXII}, application/stix+json, application/json, */*;q=0.5`;
const MAX_COLLECTION_BYTES = 64 * 1024;

/** The `objects/` address, if the path is that of a collection. A manifest's records would pass for objects. */
export function objectsUrlOf(url: URL): URL | undefined {
  const [, collection] = /^(.*\/collections\/[^/]+?)(?:\/objects|\/manifest)?\/*$/.exec(url.pathname) ?? [];
  if (!collection || /\.(json|gz)$/i.test(url.pathname)) return undefined;
  return Object.assign(new URL(url), { pathname: `${collection}/objects/` });
}

async function* readAny(
  remote: Remote,
  checkpoint: Checkpoint,
  everyVersion: boolean,
): AsyncGenerator<Batch> {
  const { url } = remote;
  const collectionAt = (objects: URL): AsyncGenerator<Batch> =>
    new CollectionReading(remote, objects, checkpoint, everyVersion).read();
  const conditions = conditionsOf(checkpoint);
  const objectsUrl = objectsUrlOf(url);
  if (objectsUrl) {
    try {
      return yield* collectionAt(objectsUrl);
    } catch (error) {
      // A bundle's path may look like a collection's.
      if (!hasStatus(error, 404) || /\/objects\/*$/.test(url.pathname)) throw error;
    }
  }

  const reply = await remote.get(url, { Accept: ANY_JSON, ...conditions });
  if (reply.status === 304) return yield { objects: [], checkpoint };
  await reply.refuseWebPage();
  const json = (await reply.peekJson(MAX_COLLECTION_BYTES)) ?? {};
  if (['api_roots', 'max_content_length', 'collections'].some((key) => key in json) && !('objects' in json))
    throw new UpstreamError(
      "The URL is that of a TAXII server or an API root; give a collection's, which ends in /collections/ID/",
    );
  if ('can_read' in json) {
    reply.close();
    // Behind a redirect to another origin, this too gets no credentials.
    const pathname = reply.url.pathname.replace(/\/*$/, '/objects/');
    return yield* collectionAt(Object.assign(new URL(reply.url), { pathname }));
  }
  if (!reply.headers.get('Content-Type')?.includes('taxii+json') || json.type === 'bundle') {
    yield* readBundle(reply, remote.limits.bundleObjects);
    if (reply.members.get('more') !== true) return;
  }
  reply.close();
  yield* collectionAt(url);
}

/**
 * Reads what a TAXII collection or a bundle has gained since the checkpoint, in batches of up to 1,000 objects.
 * It ends only when all has been read, and otherwise throws an `UpstreamError`, or the signal's reason.
 */
export async function* readSource(
  source: Source,
  checkpoint: Checkpoint,
  options: ReadOptions,
): AsyncGenerator<Batch> {
  const remote = new Remote(source, options);
  try {
    yield* readAny(remote, checkpoint, options.everyVersion ?? true);
  } catch (error) {
    options.signal?.throwIfAborted();
    throw error;
  } finally {
    remote.close();
  }
}
