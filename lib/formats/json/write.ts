import { webStreamOf } from '../../core/streams.ts';
import { createYielder } from '../../core/time-slices.ts';
import { SLICE_WEIGHT, slicesOf, weightOf } from '../../core/value-slices.ts';

/** Below this, one call is quicker than a stream, and the reply has a length. */
const STREAMED_WEIGHT = 10 * SLICE_WEIGHT;

async function* jsonChunks(value: unknown): AsyncGenerator<Uint8Array> {
  const pause = createYielder();
  const encoder = new TextEncoder();
  const endings: string[] = [];
  let comma = '';
  for (const slice of slicesOf([value])) {
    if (slice.type === 'open') {
      const name = endings.at(-1) === '}' ? `${JSON.stringify(slice.key)}:` : '';
      yield encoder.encode(comma + name + (slice.isList ? '[' : '{'));
      endings.push(slice.isList ? ']' : '}');
      comma = '';
      continue;
    }
    const text = slice.type === 'close' ? endings.pop() : JSON.stringify(slice.members).slice(1, -1);
    // An object's members may all be undefined.
    if (!text) continue;
    yield encoder.encode(slice.type === 'close' ? text : comma + text);
    comma = ',';
    await pause();
  }
}

/** What `JSON.stringify` gives. A large value is written as it is read, so other requests are served meanwhile. */
export function jsonBody(value: unknown): string | ReadableStream<Uint8Array> {
  const isLarge = weightOf(value, STREAMED_WEIGHT) > STREAMED_WEIGHT;
  return isLarge ? webStreamOf(jsonChunks(value)) : JSON.stringify(value);
}
