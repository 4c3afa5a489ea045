import type { Host } from '../platform/host.ts';

/** Below this, compressing takes longer than the few packets that it saves. */
const MIN_COMPRESSED_LENGTH = 4096;

type Text = string | Uint8Array<ArrayBuffer> | ReadableStream<Uint8Array>;

/** The bodies are kept here, because reading one back from a `Response` is slow. */
const worthCompressing = new WeakMap<Response, Text>();

/** A response that `compress` may compress. It is for text, and never for a token, key or password. */
export function compressible(text: Text, init: ResponseInit): Response {
  const response = new Response(text, init);
  const isShort = (typeof text === 'string' || 'length' in text) && text.length < MIN_COMPRESSED_LENGTH;
  if (!isShort) worthCompressing.set(response, text);
  return response;
}

/** Whether the client accepts gzip with at least the weight of uncompressed content. */
function acceptsGzip(request: Request): boolean {
  const weights = new Map<string, number>();
  for (const item of (request.headers.get('Accept-Encoding') ?? '').toLowerCase().split(',')) {
    const [coding = '', ...parameters] = item.split(';').map((part) => part.trim());
    const weight = parameters.find((parameter) => parameter.startsWith('q='));
    weights.set(coding, weight ? Number(weight.slice(2)) : 1);
  }
  const gzip = weights.get('gzip') ?? weights.get('x-gzip') ?? weights.get('*') ?? 0;
  return gzip > 0 && gzip >= (weights.get('identity') ?? weights.get('*') ?? 0);
}

async function gzipped({ compressor }: Host, { status, headers }: Response, text: Text): Promise<Response> {
  const isWhole = typeof text === 'string' || 'length' in text;
  const packed = isWhole ? await compressor.gzip(text) : compressor.gzipStream(text);
  // Without `encodeBody`, workerd sees the header and compresses the body a second time.
  const response = new Response(packed, { status, headers, encodeBody: 'manual' } as ResponseInit);
  response.headers.set('Content-Encoding', 'gzip');
  response.headers.delete('Content-Length');
  // A strong tag would promise the same bytes as the plain reply.
  const tag = headers.get('ETag');
  if (tag?.startsWith('"')) response.headers.set('ETag', `W/${tag}`);
  return response;
}

/** Compresses a long `compressible` response if the client asks. Any other passes untouched. */
export function compress(host: Host, request: Request, response: Response): Response | Promise<Response> {
  const text = worthCompressing.get(response);
  if (text === undefined || !host.settings.compress_responses) return response;
  response.headers.append('Vary', 'Accept-Encoding');
  return acceptsGzip(request) ? gzipped(host, response, text) : response;
}
