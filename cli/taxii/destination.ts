import { HttpClient } from '../../lib/client/http.ts';
import { type Destination, destinationAt } from '../../lib/client/taxii2.ts';
import type { Certificates } from '../../lib/platform/fetcher.ts';
import { whyRefused } from '../../lib/upstream/guard.ts';
import { objectsUrlOf } from '../../lib/upstream/read-source.ts';
import { UsageError } from '../terminal/failure.ts';
import { send } from '../terminal/fetcher.ts';
import type { FarCollection } from './far-collection.ts';

/** As long as Node's own `fetch` waits. */
const REPLY_MS = 300_000;

function fetchWith(certificates: Certificates): (request: Request) => Promise<Response> {
  return async (request) => {
    const headers = Object.fromEntries(request.headers);
    const body = request.method === 'GET' ? undefined : new Uint8Array(await request.arrayBuffer());
    const signal = AbortSignal.timeout(REPLY_MS);
    return send(
      request.method,
      { url: new URL(request.url), headers, certificates, signal, whyRefused },
      body,
    );
  };
}

export function destinationOf({ source, exchange: { server } }: FarCollection): Destination {
  const url = objectsUrlOf(new URL(source.url));
  if (!url) throw new UsageError("--collection is required, unless --url is a collection's");
  if (url.origin !== new URL(server.url).origin)
    throw new Error(`The collection is on another server; if you trust it, give --url ${source.url}`);
  const hasCertificates = source.ca_certificate || source.client_certificate;
  const fetch = server.fetch ?? (hasCertificates ? fetchWith(source) : undefined);
  const http = new HttpClient({ ...server, url: url.origin, fetch });
  return destinationAt(http, url.pathname, Object.fromEntries(url.searchParams));
}
