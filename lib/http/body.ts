import { quote, Refusal, type SizeLimit, tooLarge } from '../core/refusal.ts';
import { parseJson } from '../formats/json/bounds.ts';
import { decodeText } from '../formats/text/encoding.ts';
import { makeRoom } from './heavy-work.ts';
import { keepPace } from './pace.ts';

/** The cap on a JSON body, where a route states no other. */
export const MAX_JSON_BYTES = 1024 * 1024;

const SLOWEST = { kibASecond: 4, lagSeconds: 60 };

/** The request's media type in lower case, without parameters. */
export function mediaTypeOf(request: Request): string {
  return (request.headers.get('Content-Type') ?? '').replace(/;.*/s, '').trim().toLowerCase();
}

/** The `charset` of the request's Content-Type, if it has one. */
export function charsetOf(request: Request): string | undefined {
  return /;\s*charset\s*=\s*["']?([^\s"';,]+)/i.exec(request.headers.get('Content-Type') ?? '')?.[1];
}

/** Yields a body as it arrives, and stops at the limit whether or not a length was declared. */
export async function* bodyChunks(request: Request, limit: SizeLimit): AsyncGenerator<Uint8Array> {
  const declared = Number(request.headers.get('Content-Length'));
  if (declared > limit.bytes) throw tooLarge('The request body', limit);
  const encoding = request.headers.get('Content-Encoding');
  if (encoding && encoding.toLowerCase() !== 'identity') {
    throw new Refusal('unsupported_media_type', `Content-Encoding ${quote(encoding)} is not supported`);
  }
  await makeRoom(request, declared);
  const reader = request.body?.getReader();
  const paced = keepPace(SLOWEST);
  let size = 0;
  while (reader) {
    const { done, value } = await paced(
      reader.read().catch(() => {
        throw new Refusal('invalid', 'The request body ended early');
      }),
    );
    if (done) return;
    size += value.length;
    if (size > limit.bytes) throw tooLarge('The request body', limit);
    await makeRoom(request, size);
    yield value;
  }
}

/** Joins chunks. A known size lets each chunk be dropped as soon as it is copied. */
export async function collect(
  chunks: AsyncIterable<Uint8Array>,
  sizeHint = 0,
): Promise<Uint8Array<ArrayBuffer>> {
  let buffer = new Uint8Array(0);
  let size = 0;
  for await (const chunk of chunks) {
    if (size + chunk.length > buffer.length) {
      const grown = new Uint8Array(Math.max(sizeHint, size * 2, size + chunk.length));
      grown.set(buffer.subarray(0, size));
      buffer = grown;
    }
    buffer.set(chunk, size);
    size += chunk.length;
  }
  return buffer.subarray(0, size);
}

export function readBody(request: Request, limit: SizeLimit): Promise<Uint8Array<ArrayBuffer>> {
  return collect(bodyChunks(request, limit), Number(request.headers.get('Content-Length')) || 0);
}

const jsonBodies = new WeakMap<Request, unknown>();

/** What `readJson` gave for this request, whose body can be read only once. */
export function jsonReadFrom(request: Request): unknown {
  return jsonBodies.get(request);
}

/** Reads a JSON body. An empty one reads as `{}`. */
export async function readJson(
  request: Request,
  limit: SizeLimit = { bytes: MAX_JSON_BYTES },
): Promise<unknown> {
  const bytes = await readBody(request, limit);
  if (bytes.length === 0) return {};
  const type = mediaTypeOf(request);
  if (type !== 'application/json' && !type.endsWith('+json')) {
    throw new Refusal('unsupported_media_type', `Content-Type must be application/json, not ${quote(type)}`);
  }
  const json = parseJson(decodeText(bytes, 'The request body', charsetOf(request)), 'The request body');
  jsonBodies.set(request, json);
  return json;
}
