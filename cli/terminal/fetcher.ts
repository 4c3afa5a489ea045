import { lookup } from 'node:dns';
import { type IncomingMessage, request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import type { LookupFunction } from 'node:net';
import tls from 'node:tls';
import type { Fetcher, Get } from '../../lib/platform/fetcher.ts';

const BODILESS = [204, 205, 304];

/** The socket connects to the very addresses that were checked, so a name cannot change its answer between. */
function checkedLookup(whyRefused: Get['whyRefused']): LookupFunction {
  return (name, options, done) =>
    lookup(name, { family: options.family, all: true }, (error, found) => {
      const [first] = found ?? [];
      if (error || !first) return done(error ?? new Error(`${name} has no address`), '');
      const reason = found.map(({ address }) => whyRefused(address)).find(Boolean);
      if (reason) done(new Error(reason), '');
      else if (options.all) done(null, found);
      else done(null, first.address, first.family);
    });
}

function toResponse(message: IncomingMessage): Response {
  const headers = new Headers();
  for (const [name, value] of Object.entries(message.headers)) headers.set(name, String(value));
  const status = message.statusCode ?? 0;
  // A failure is reported by the next read.
  message.on('error', () => {});
  if (BODILESS.includes(status)) {
    message.destroy();
    return new Response(null, { status, headers });
  }
  const chunks = message[Symbol.asyncIterator]();
  const body = new ReadableStream<Uint8Array>({
    async pull(stream) {
      const { done, value } = await chunks.next();
      if (done) stream.close();
      else stream.enqueue(value);
    },
    cancel: () => void message.destroy(),
  });
  return new Response(body, { status, headers });
}

/** One request on a connection of its own, so that no certificate outlasts it. */
export function send(
  method: string,
  { url, headers, certificates, signal, whyRefused }: Get,
  body?: Uint8Array,
): Promise<Response> {
  const { ca_certificate, client_certificate, client_key } = certificates;
  return new Promise<IncomingMessage>((resolve, reject) => {
    (url.protocol === 'https:' ? secureRequest : plainRequest)(url, {
      method,
      headers,
      signal,
      agent: false,
      lookup: checkedLookup(whyRefused),
      ...(ca_certificate && { ca: [ca_certificate, ...tls.rootCertificates] }),
      // One file often holds both.
      ...(client_certificate && { cert: client_certificate, key: client_key || client_certificate }),
    })
      .on('response', resolve)
      .on('error', reject)
      .end(body);
  }).then(toResponse);
}

/** For the server and the command-line programs, on Node, Bun and Deno alike. */
export const nativeFetcher: Fetcher = { get: (request) => send('GET', request) };
