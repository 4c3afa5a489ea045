import { quote, Refusal, type SizeLimit, tooLarge } from '../core/refusal.ts';
import { parseJson } from '../formats/json/bounds.ts';
import { decodeText } from '../formats/text/encoding.ts';
import type { Db } from '../platform/db.ts';
import { keepPace } from './pace.ts';
import { type Requester, SMALL_BODY_BYTES, taxiiPosts, waitIfLarge, withSlotIfLarge } from './work-queues.ts';

/** The cap on a JSON body, where a route states no other. */
export const MAX_JSON_BYTES = 1024 * 1024;

const SLOWEST = { kibASecond: 4, lagSeconds: 60 };
/** This much of a large TAXII post is read before it waits for a slot, so that a refusal can quote its id. */
const OPENING_BYTES = 64 * 1024;
/** Reserved for a large post of unknown length. Unused space takes no memory, while growing leaves copies. */
const UNDECLARED_POST_BYTES = 128 * 1024 * 1024;

type Bytes = Uint8Array<ArrayBuffer>;

function declaredLengthOf(request: Request): number {
  return Number(request.headers.get('Content-Length')) || 0;
}

/** The request's media type in lower case, without parameters. */
export function mediaTypeOf(request: Request): string {
  return (request.headers.get('Content-Type') ?? '').replace(/;.*/s, '').trim().toLowerCase();
}

/** The `charset` of the request's Content-Type, if it has one. */
export function charsetOf(request: Request): string | undefined {
  return /;\s*charset\s*=\s*["']?([^\s"';,]+)/i.exec(request.headers.get('Content-Type') ?? '')?.[1];
}

/** Yields a body as it arrives, and stops at the limit whether or not a length was declared. */
export async function* bodyChunks(
  request: Request,
  limit: SizeLimit,
  readBeforeWait = 0,
): AsyncGenerator<Uint8Array> {
  const declared = declaredLengthOf(request);
  if (declared > limit.bytes) throw tooLarge('The request body', limit);
  const encoding = request.headers.get('Content-Encoding');
  if (encoding && encoding.toLowerCase() !== 'identity') {
    throw new Refusal('unsupported_media_type', `Content-Encoding ${quote(encoding)} is not supported`);
  }
  const reader = request.body?.getReader();
  let paced = keepPace(SLOWEST);
  let size = 0;
  while (reader) {
    if (size >= readBeforeWait) paced = (await waitIfLarge(request, Math.max(declared, size))) ?? paced;
    const { done, value } = await paced(
      reader.read().catch(() => {
        throw new Refusal('invalid', 'The request body ended early');
      }),
    );
    if (done) return;
    size += value.length;
    if (size > limit.bytes) throw tooLarge('The request body', limit);
    yield value;
  }
}

/** Joins chunks. `expectedSize` is asked whenever the buffer is full, and a good answer saves copying. */
export async function joinChunks(
  chunks: AsyncIterable<Uint8Array>,
  expectedSize: (sizeSoFar: number) => number,
  onOpening?: (opening: Bytes) => void,
): Promise<Bytes> {
  let buffer = new Uint8Array(0);
  let size = 0;
  for await (const chunk of chunks) {
    const end = size + chunk.length;
    if (end > buffer.length) {
      const expected = expectedSize(size);
      const grown = new Uint8Array(expected >= end ? expected : Math.max(size * 2, end));
      grown.set(buffer.subarray(0, size));
      buffer = grown;
    }
    buffer.set(chunk, size);
    if (size < OPENING_BYTES && end >= OPENING_BYTES) onOpening?.(buffer.subarray(0, end));
    size = end;
  }
  return buffer.subarray(0, size);
}

export function readBody(request: Request, limit: SizeLimit): Promise<Bytes> {
  return joinChunks(bodyChunks(request, limit), () => declaredLengthOf(request));
}

/**
 * Frees a buffer now, as the garbage collector would keep it through several more posts. Node 20 lacks
 * `transfer`, so there the memory moves to a new, unreferenced buffer, which the next minor collection frees.
 */
function free(buffer: ArrayBuffer & { transfer?(length: number): ArrayBuffer }): void {
  if (buffer.transfer) buffer.transfer(0);
  else structuredClone(buffer, { transfer: [buffer] });
}

/**
 * Reads a TAXII post and passes it to `work`, whose result must hold no view of it, because a large body
 * is freed afterwards. `onOpening` gets the start of a long body before that waits for a slot.
 */
export function withBody<Result>(
  db: Db,
  requester: Requester,
  limit: SizeLimit,
  work: (body: Bytes) => Promise<Result>,
  onOpening?: (opening: Bytes) => void,
): Promise<Result> {
  const { request } = requester;
  const declared = declaredLengthOf(request);
  // A large buffer is reserved only once the request holds the slot.
  const expectedSize = (size: number): number => {
    if (declared > 0) return declared <= SMALL_BODY_BYTES || size >= OPENING_BYTES ? declared : 0;
    return size > SMALL_BODY_BYTES ? Math.min(limit.bytes, UNDECLARED_POST_BYTES) : 0;
  };
  return withSlotIfLarge(taxiiPosts, db, requester, async () => {
    const body = await joinChunks(bodyChunks(request, limit, OPENING_BYTES), expectedSize, onOpening);
    return work(body).finally(() => body.length > SMALL_BODY_BYTES && free(body.buffer));
  });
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
