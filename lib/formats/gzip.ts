import { Refusal } from '../core/refusal.ts';

type Bytes = Uint8Array<ArrayBuffer>;

/** Whether a file is gzip, judged by its first two bytes. */
export function isGzip(head: Uint8Array): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

/** Unpacks only as far as the caller reads. Damaged input is refused with the message `ifDamaged`. */
export async function* gunzip(packed: ReadableStream<Bytes>, ifDamaged: string): AsyncGenerator<Bytes> {
  const reader = packed.pipeThrough(new DecompressionStream('gzip')).getReader();
  try {
    for (let read = await reader.read(); !read.done; read = await reader.read()) yield read.value;
  } catch {
    throw new Refusal('invalid', ifDamaged);
  } finally {
    await reader.cancel().catch(() => {});
  }
}
