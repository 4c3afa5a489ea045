import { type BodyLimit, bodyChunks, collect, readBody } from './body.ts';
import { Refusal } from './errors.ts';
import { Turns } from './turns.ts';

const KIB = 1024;
/** A body up to this size needs no turn. */
export const SMALL_BODY_BYTES = 4 * KIB * KIB;
export const MAX_WAITING_BODIES = 16;
export const MAX_WAIT_SECONDS = 120;
/** Whoever has the turn may fall this far behind the slowest rate. */
export const MAX_LAG_SECONDS = 20;
const SLOWEST_KIB_A_SECOND = 64;
const RETRY_SECONDS = 30;
/** What is read, before its turn, of a body that is declared large. */
const OPENING_BYTES = 64 * KIB;
/** Room that is never written to takes no memory, while growing in steps leaves copies behind. */
const UNDECLARED_ROOM_BYTES = 128 * KIB * KIB;

/** One for the process, because that is whose memory it guards. */
const turns = new Turns(1);

type Body = Uint8Array<ArrayBuffer>;

function busy(cause: string): Refusal {
  const rule = `Bodies over ${SMALL_BODY_BYTES} bytes are taken one at a time, and ${cause}`;
  return new Refusal('unavailable', `${rule}; try again later, or send smaller ones`, {
    'Retry-After': String(RETRY_SECONDS),
  });
}

function tooSlow(): Refusal {
  return new Refusal(
    'timed_out',
    `The request body stalled: a large one may fall at most ${MAX_LAG_SECONDS} seconds behind ${SLOWEST_KIB_A_SECOND} KiB a second`,
  );
}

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
  for (let spareMs = MAX_LAG_SECONDS * 1000; ; ) {
    const asked = performance.now();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const { done, value } = await new Promise<IteratorResult<Uint8Array>>((resolve, reject) => {
      timer = setTimeout(() => reject(tooSlow()), Math.max(0, spareMs));
      rest.next().then(resolve, reject);
    }).finally(() => clearTimeout(timer));
    if (done) return;
    const earnedMs = (value.length / KIB / SLOWEST_KIB_A_SECOND) * 1000;
    spareMs = Math.min(MAX_LAG_SECONDS * 1000, spareMs - (performance.now() - asked) + earnedMs);
    yield value;
  }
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
  request: Request,
  limit: BodyLimit,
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
  if (turns.waiting >= MAX_WAITING_BODIES) throw busy(`${MAX_WAITING_BODIES} are waiting already`);
  const room = declared || Math.min(limit.bytes, UNDECLARED_ROOM_BYTES);
  const readAndWork = async (): Promise<Result> => {
    const body = await collect(atPace(opening, chunks), room);
    return work(body).finally(() => release(body.buffer));
  };
  return turns.take(readAndWork, {
    ms: MAX_WAIT_SECONDS * 1000,
    refusal: () => busy(`this one waited ${MAX_WAIT_SECONDS} seconds`),
  });
}
