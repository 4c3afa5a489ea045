import { Gunzip } from 'fflate';
import { within } from '../core/deadline.ts';
import { createYielder } from '../core/time-slices.ts';
import { isGzip } from '../formats/gzip.ts';
import { concatenate } from '../formats/json/bundle-reader.ts';
import { causeOf } from './failures.ts';
import { type Limits, UpstreamError } from './source.ts';

export type Chunks = AsyncGenerator<Uint8Array>;

/** Gzip grows a thousandfold at most, so this much unpacks to about 4 MiB. */
const PACKED_SLICE = 4096;
const MAX_PACKED_WITHOUT_OUTPUT = 256 * 1024;
const BYTE_ORDER_MARK = [0xef, 0xbb, 0xbf];

/** At least the first `bytes`, unless there are fewer. The rest stays in `chunks`. */
export async function take(chunks: Chunks, bytes: number): Promise<Uint8Array> {
  const parts: Uint8Array[] = [];
  for (let size = 0; size < bytes; ) {
    const { done, value } = await chunks.next();
    if (done) break;
    parts.push(value);
    size += value.length;
  }
  return concatenate(parts);
}

export async function* prefixed(head: Uint8Array, rest: Chunks): Chunks {
  yield head;
  yield* rest;
}

/** Only the time spent waiting for the server counts, so a slow reader causes no failure. */
async function* paced(response: Response, host: string, { paceSecs, paceBytes }: Limits): Chunks {
  const reader = response.body?.getReader();
  const fail = (problem: string): never => {
    throw new UpstreamError(`The answer from ${host} ${problem}`, { isUnreachable: true });
  };
  for (let [waitedMs, bytes] = [0, 0]; reader; ) {
    const start = performance.now();
    const read = reader.read().catch((error) => fail(`was cut off: ${causeOf(error)}`));
    const { done, value } = await within(Math.max(0, paceSecs * 1000 - waitedMs), read).catch((error) => {
      if (error instanceof UpstreamError) throw error;
      return fail(`stalled: less than ${paceBytes} bytes came in ${paceSecs} s`);
    });
    if (done) return;
    waitedMs += performance.now() - start;
    bytes += value.length;
    if (bytes >= paceBytes) [waitedMs, bytes] = [0, 0];
    yield value;
  }
}

/** Not `DecompressionStream`, which on Node reads thousands of chunks ahead. */
async function* unpacked(chunks: Chunks, host: string): Chunks {
  const head = await take(chunks, 2);
  if (!isGzip(head)) return yield* prefixed(head, chunks);
  const output: Uint8Array[] = [];
  const gunzip = new Gunzip((part) => part.length > 0 && output.push(part));
  let fruitless = 0;
  const push = (slice: Uint8Array, isLast: boolean): Uint8Array[] => {
    try {
      gunzip.push(slice, isLast);
      fruitless = output.length > 0 ? 0 : fruitless + slice.length;
      if (fruitless <= MAX_PACKED_WITHOUT_OUTPUT) return output.splice(0);
    } catch {}
    throw new UpstreamError(`The answer from ${host} is damaged or cut-off gzip`);
  };
  for await (const chunk of prefixed(head, chunks)) {
    for (let at = 0; at < chunk.length; at += PACKED_SLICE)
      yield* push(chunk.subarray(at, at + PACKED_SLICE), false);
  }
  yield* push(new Uint8Array(), true);
}

/** The body within the limits, unpacked, and without a byte order mark. */
export async function* bodyOf(response: Response, host: string, limits: Limits): Chunks {
  // A .gz file may be packed again for the journey.
  const chunks = unpacked(unpacked(paced(response, host, limits), host), host);
  const head = await take(chunks, BYTE_ORDER_MARK.length);
  const isMarked = BYTE_ORDER_MARK.every((byte, at) => head[at] === byte);
  const breathe = createYielder();
  let size = 0;
  for await (const chunk of prefixed(head.subarray(isMarked ? BYTE_ORDER_MARK.length : 0), chunks)) {
    size += chunk.length;
    if (size > limits.bodyBytes)
      throw new UpstreamError(
        `The answer from ${host} is larger than the limit of ${limits.bodyBytes} bytes`,
      );
    yield chunk;
    await breathe();
  }
}
