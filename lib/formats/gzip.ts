import { Refusal } from '../core/refusal.ts';

type Bytes = Uint8Array<ArrayBuffer>;

/** Whether a file is gzip, judged by its first two bytes. */
export function isGzip(head: Uint8Array): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

/**
 * Unpacks only as far as the caller reads. Damaged input is refused with the message `ifDamaged`.
 * It is fed by hand, because through a pipe Node unpacks thousands of chunks ahead of the reader.
 */
export async function* gunzip(packed: ReadableStream<Bytes>, ifDamaged: string): AsyncGenerator<Bytes> {
  const { readable, writable } = new DecompressionStream('gzip');
  const [input, writer, output] = [packed.getReader(), writable.getWriter(), readable.getReader()];
  let isFed = false;
  async function feed(): Promise<undefined> {
    const { done, value } = await input.read();
    await (done ? writer.close() : writer.write(value));
    isFed = done;
  }
  try {
    let reading = output.read();
    for (let feeding: Promise<undefined> | undefined = feed(); ; ) {
      // Output that is ready comes first.
      const read = await (feeding ? Promise.race([reading, feeding]) : reading);
      if (!read) feeding = isFed ? undefined : feed();
      else if (read.done) return;
      else {
        yield read.value;
        reading = output.read();
      }
    }
  } catch {
    throw new Refusal('invalid', ifDamaged);
  } finally {
    await Promise.allSettled([output.cancel(), input.cancel()]);
  }
}
