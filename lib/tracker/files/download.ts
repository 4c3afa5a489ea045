import { quote, Refusal } from '../../core/refusal.ts';
import type { FileStore } from '../../platform/file-store.ts';

export const BYTES_TYPE = 'application/octet-stream';

const MEDIA_TYPE = /^[\w!#$&^.+-]+\/[\w!#$&^.+-]+(;[ -~]*)?$/;

export interface StoredFile {
  key: string;
  name: string;
  size: number;
  contentType: string;
}

/** RFC 6266: a plain name that every client reads, and the exact one for those that can. */
function disposition(name: string): string {
  const plain = name.replace(/[^ -~]|["\\/%;]/gu, '_');
  if (plain === name) return `attachment; filename="${name}"`;
  const exact = encodeURIComponent(name.replace(/[\p{Cc}\p{Surrogate}\\/]/gu, '_')).replace(
    /['()*]/g,
    (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  return `attachment; filename="${plain}"; filename*=UTF-8''${exact}`;
}

/** Headers that make a browser save the content, and neither sniff nor run it. */
export function attachmentHeaders(name: string, contentType: string): Record<string, string> {
  return {
    'Content-Type': MEDIA_TYPE.test(contentType) ? contentType : BYTES_TYPE,
    'Content-Disposition': disposition(name),
    'X-Content-Type-Options': 'nosniff',
    'Content-Security-Policy': "default-src 'none'; sandbox",
  };
}

/** A read holds no lock, so the file may have been deleted since its row was read. */
export async function contentOf(
  files: FileStore,
  { key, name }: Pick<StoredFile, 'key' | 'name'>,
): Promise<ReadableStream<Uint8Array>> {
  const content = await files.get(key);
  if (!content) throw new Refusal('not_found', `The content of ${quote(name)} was not found`);
  return content;
}

export async function* chunksOf(
  files: FileStore,
  file: Pick<StoredFile, 'key' | 'name'>,
): AsyncGenerator<Uint8Array, void> {
  const reader = (await contentOf(files, file)).getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel();
  }
}

/** Reads the first chunk before the reply begins, so that an unavailable store gives an error status. */
export async function streamOf(
  chunks: AsyncGenerator<Uint8Array, void>,
): Promise<ReadableStream<Uint8Array>> {
  let next = await chunks.next();
  return new ReadableStream<Uint8Array>({
    async pull(controller) {
      if (next.done) return controller.close();
      controller.enqueue(next.value);
      next = await chunks.next();
    },
    cancel: async () => void (await chunks.return()),
  });
}

export async function fileResponse(files: FileStore, file: StoredFile): Promise<Response> {
  return new Response(await contentOf(files, file), {
    headers: { ...attachmentHeaders(file.name, file.contentType), 'Content-Length': String(file.size) },
  });
}

// Nothing that a browser could run: HTML, SVG, XML and scripts are plain bytes.
const typeByEnding = new Map([
  ['csv', 'text/csv'],
  ['gif', 'image/gif'],
  ['jpeg', 'image/jpeg'],
  ['jpg', 'image/jpeg'],
  ['log', 'text/plain'],
  ['md', 'text/markdown'],
  ['pdf', 'application/pdf'],
  ['png', 'image/png'],
  ['txt', 'text/plain'],
  ['webp', 'image/webp'],
  ['zip', 'application/zip'],
]);

export function mediaTypeOfName(name: string): string {
  return typeByEnding.get(/\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? '') ?? BYTES_TYPE;
}
