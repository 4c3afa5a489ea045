import { Content } from '../core/content.ts';
import { quote, Refusal, type SizeLimit, tooLarge } from '../core/refusal.ts';
import { parseJson } from '../formats/json/bounds.ts';
import { decodeText } from '../formats/text/encoding.ts';
import { type BodyHost, spoolerOf, withBodyFile } from './body-files.ts';
import { keepPace } from './pace.ts';
import {
  type Requester,
  SMALL_BODY_BYTES,
  taxiiPosts,
  type WorkQueue,
  waitIfLarge,
  withSlotIfLarge,
} from './work-queues.ts';

/** The cap on a JSON body, where a route states no other. */
export const MAX_JSON_BYTES = 1024 * 1024;

const SLOWEST = { kibASecond: 4, lagSeconds: 60 };
/** A post that arrives sooner is not worth a second check of its caller's rights. */
const PROMPT_MS = 250;
/** This much of a large body is read before it can be turned away, so that a TAXII 1 refusal can quote its id. */
const OPENING_BYTES = 64 * 1024;
/** Reserved for a large body of unknown length. Unused space takes no memory, while growing leaves copies. */
const UNDECLARED_BYTES = 128 * 1024 * 1024;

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

function endedEarly(): never {
  throw new Refusal('invalid', 'The request body ended early');
}

function readerOf(request: Request): ReadableStreamDefaultReader<Uint8Array> | undefined {
  try {
    return request.body?.getReader();
  } catch (error) {
    // Once the client has left, Node and Deno throw at the first touch of its body.
    if (request.signal.aborted) endedEarly();
    throw error;
  }
}

/**
 * Yields a body as it arrives, and stops at the limit whether or not a length was declared. Once it has read
 * `readBeforeWait` bytes, a large one waits for its slot.
 */
export async function* bodyChunks(
  request: Request,
  limit: SizeLimit,
  readBeforeWait = Infinity,
): AsyncGenerator<Uint8Array> {
  const declared = declaredLengthOf(request);
  if (declared > limit.bytes) throw tooLarge('The request body', limit);
  const encoding = request.headers.get('Content-Encoding');
  if (encoding && encoding.toLowerCase() !== 'identity') {
    throw new Refusal('unsupported_media_type', `Content-Encoding ${quote(encoding)} is not supported`);
  }
  const reader = readerOf(request);
  let paced = keepPace(SLOWEST);
  let size = 0;
  while (reader) {
    if (size >= readBeforeWait) paced = (await waitIfLarge(request, Math.max(declared, size))) ?? paced;
    const { done, value } = await paced(reader.read().catch(endedEarly));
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

type OnOpening = (opening: Bytes) => void;

/** Without temporary files, a large body must hold its slot while it arrives. */
async function receiveInMemory(request: Request, limit: SizeLimit, onOpening?: OnOpening): Promise<Content> {
  const declared = declaredLengthOf(request);
  // A large buffer is reserved only once the request holds the slot.
  const expectedSize = (size: number): number => {
    if (declared > 0) return declared <= SMALL_BODY_BYTES || size >= OPENING_BYTES ? declared : 0;
    return size > SMALL_BODY_BYTES ? Math.min(limit.bytes, UNDECLARED_BYTES) : 0;
  };
  return Content.of(await joinChunks(bodyChunks(request, limit, OPENING_BYTES), expectedSize, onOpening));
}

/**
 * Inside `withLargeBody`, a large body goes to a temporary file, and waits for its slot only when it is whole.
 * `onOpening` gets the start of a long body before that.
 */
export async function receiveBody(
  request: Request,
  limit: SizeLimit,
  onOpening?: OnOpening,
): Promise<Content> {
  const declared = declaredLengthOf(request);
  const spool = declared === 0 || declared > SMALL_BODY_BYTES ? spoolerOf(request) : undefined;
  if (!spool) return receiveInMemory(request, limit, onOpening);

  const chunks = bodyChunks(request, limit);
  let isLarge = false;
  async function* untilLarge(): AsyncGenerator<Uint8Array> {
    for (let size = 0; !isLarge; ) {
      const { done, value } = await chunks.next();
      if (done) return;
      size += value.length;
      isLarge = size > (declared > 0 ? OPENING_BYTES : SMALL_BODY_BYTES);
      yield value;
    }
  }
  const opening = await joinChunks(untilLarge(), () => 0, onOpening);
  if (!isLarge) return Content.of(opening);
  const body = await spool(declared, [opening], chunks);
  await waitIfLarge(request, body.size);
  return body;
}

const admissions = new WeakMap<Request, () => Promise<void>>();

/** Runs a check of rights now, and again when the body has been read, which its sender can put off for minutes. */
export function admitAroundBody(request: Request, admit: () => Promise<void>): Promise<void> {
  admissions.set(request, admit);
  return admit();
}

export async function readBody(request: Request, limit: SizeLimit): Promise<Bytes> {
  const body = await receiveBody(request, limit);
  await admissions.get(request)?.();
  return body.bytes();
}

/** Runs `work`, which may read a large body. Its temporary file and its slot last until `work` ends. */
export function withLargeBody<Result>(
  host: BodyHost,
  queue: WorkQueue,
  requester: Requester,
  work: () => Promise<Result>,
): Promise<Result> {
  return withBodyFile(host, requester, () => withSlotIfLarge(queue, host.db, requester, work));
}

/**
 * Frees a buffer now, as the garbage collector would keep it through several more posts. Node 20 lacks
 * `transfer`, so there the memory moves to a new, unreferenced buffer, which the next minor collection frees.
 */
function free(buffer: ArrayBuffer & { transfer?(length: number): ArrayBuffer }): void {
  if (buffer.transfer) buffer.transfer(0);
  else structuredClone(buffer, { transfer: [buffer] });
}

/** Lends the bytes for the length of a call, and frees them if they were read from a file. */
export async function lendBytes<Result>(body: Content, use: (bytes: Bytes) => Result): Promise<Result> {
  const bytes = await body.bytes();
  try {
    return use(bytes);
  } finally {
    if (!body.isInMemory) free(bytes.buffer);
  }
}

/** Receives a TAXII post and passes it to `work`. One that `hasWaited` may have outlived its caller's rights. */
export function withContent<Result>(
  host: BodyHost,
  requester: Requester,
  limit: SizeLimit,
  work: (body: Content, hasWaited: boolean) => Promise<Result>,
  onOpening?: OnOpening,
): Promise<Result> {
  return withLargeBody(host, taxiiPosts, requester, async () => {
    const start = performance.now();
    const body = await receiveBody(requester.request, limit, onOpening);
    return work(body, body.size > SMALL_BODY_BYTES || performance.now() - start > PROMPT_MS);
  });
}

/** The same in memory. The result must hold no view of the body, because a large one is freed afterwards. */
export function withBody<Result>(
  host: BodyHost,
  requester: Requester,
  limit: SizeLimit,
  work: (body: Bytes, hasWaited: boolean) => Promise<Result>,
): Promise<Result> {
  return withContent(host, requester, limit, async (content, hasWaited) => {
    const body = await content.bytes();
    return work(body, hasWaited).finally(() => content.size > SMALL_BODY_BYTES && free(body.buffer));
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
