import { createPrivateKey, X509Certificate } from 'node:crypto';
import { lookup } from 'node:dns';
import { type IncomingMessage, request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import type { LookupFunction } from 'node:net';
import tls from 'node:tls';
import type { Certificates, Fetcher, Get } from '../../lib/platform/fetcher.ts';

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

function blocksOf(pem: string, kind: string): string {
  const blocks = pem.match(/-----BEGIN [A-Z ]+-----[^-]+-----END [A-Z ]+-----/g) ?? [];
  return `${blocks.filter((block) => block.endsWith(`${kind}-----`)).join('\n')}\n`;
}

function parsed<Result>(what: string, parse: () => Result): Result {
  try {
    return parse();
  } catch {
    throw new Error(`the ${what} is not unencrypted PEM`);
  }
}

/** Checked here, because each runtime reports a bad one in its own way, or not at all. */
function tlsOptionsOf({ ca_certificate: ca, client_certificate, client_key }: Certificates): object {
  if (ca) parsed('CA certificate', () => new X509Certificate(ca));
  const trust = ca ? { ca: [ca, ...tls.rootCertificates] } : {};
  if (!client_certificate) return trust;
  // One file often holds both, and Deno takes only the first block of it.
  const cert = blocksOf(client_certificate, 'CERTIFICATE');
  const key = blocksOf(client_key || client_certificate, 'PRIVATE KEY');
  const certificate = parsed('client certificate', () => new X509Certificate(cert));
  if (!certificate.checkPrivateKey(parsed('client key', () => createPrivateKey(key))))
    throw new Error("the client key is not the client certificate's");
  return { ...trust, cert, key };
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
  return new Promise<IncomingMessage>((resolve, reject) => {
    (url.protocol === 'https:' ? secureRequest : plainRequest)(url, {
      method,
      headers,
      signal,
      agent: false,
      lookup: checkedLookup(whyRefused),
      ...tlsOptionsOf(certificates),
    })
      .on('response', resolve)
      .on('error', reject)
      .end(body);
  }).then(toResponse);
}

/** For the server and the command-line programs, on Node, Bun and Deno alike. */
export const nativeFetcher: Fetcher = { get: (request) => send('GET', request) };
