import type { SizeLimit } from '../core/refusal.ts';
import type { Db } from '../platform/db.ts';
import { bodyChunks, collect, readBody } from './body.ts';
import { SMALL_BODY_BYTES, WorkQueue } from './heavy-work.ts';
import { keepPace } from './pace.ts';

const KIB = 1024;
/** Whoever has the turn may fall this far behind the slowest rate. */
export const MAX_LAG_SECONDS = 20;
const SLOWEST_KIB_A_SECOND = 64;
/** What is read, before its turn, of a body that is declared large. */
const OPENING_BYTES = 64 * KIB;
/** Room that is never written to takes no memory, while growing in steps leaves copies behind. */
const UNDECLARED_ROOM_BYTES = 128 * KIB * KIB;

const posts = new WorkQueue(1, `Bodies over ${SMALL_BODY_BYTES} bytes are taken one at a time`);

type Body = Uint8Array<ArrayBuffer>;

/** Yields chunks until they come to more than `bytes`, and leaves the rest unread. */
async function* upTo(bytes: number, chunks: AsyncIterator<Uint8Array>): AsyncGenerator<Uint8Array> {
  for (let size = 0; size <= bytes; ) {
    const { done, value } = await chunks.next();
    if (done) return;
    size += value.length;
    yield value;
  }
}

/** Yields the opening and then the rest, for as long as the sender keeps up. */
async function* atPace(opening: Body, rest: AsyncIterator<Uint8Array>): AsyncGenerator<Uint8Array> {
  yield opening;
  const paced = keepPace({ kibASecond: SLOWEST_KIB_A_SECOND, lagSeconds: MAX_LAG_SECONDS });
  for (let next = await paced(rest.next()); !next.done; next = await paced(rest.next())) yield next.value;
}

/** Left alone, a body would outlast the next few. Without `transfer`, a new owner that dies young will do. */
function release(buffer: ArrayBuffer & { transfer?(length: number): ArrayBuffer }): void {
  if (buffer.transfer) buffer.transfer(0);
  else structuredClone(buffer, { transfer: [buffer] });
}

/**
 * Reads a body and lends it to `work`, whose result must hold no view of it.
 * Large bodies are read and worked on one at a time, so that
 * several cost the memory of one. `onOpening` is shown how a body begins before it has to wait.
 */
export async function withBody<Result>(
  db: Db,
  request: Request,
  limit: SizeLimit,
  work: (body: Body) => Promise<Result>,
  onOpening?: (opening: Body) => void,
): Promise<Result> {
  const declared = Number(request.headers.get('Content-Length')) || 0;
  if (declared > 0 && declared <= SMALL_BODY_BYTES) return work(await readBody(request, limit));

  const chunks = bodyChunks(request, limit);
  const openingBytes = declared ? OPENING_BYTES : SMALL_BODY_BYTES;
  const opening = await collect(upTo(openingBytes, chunks));
  if (opening.length <= openingBytes) return work(opening);

  onOpening?.(opening);
  const room = declared || Math.min(limit.bytes, UNDECLARED_ROOM_BYTES);
  return posts.take(db, async () => {
    const body = await collect(atPace(opening, chunks), room);
    return work(body).finally(() => release(body.buffer));
  });
}
