import { type Bundle, surveyBundle } from '../../../../client/bundle-survey.ts';
import { gunzip, isGzip } from '../../../../formats/gzip.ts';
import { BundleReader } from '../../../../formats/json/bundle-reader.ts';
import { toUtf8 } from '../../../../formats/text/encoding.ts';
import { formatBytes } from '../../ui/format.ts';

export const MAX_BYTES = 256 * 1024 * 1024;

async function* asStream<Item>(items: Item[]): AsyncGenerator<Item> {
  yield* items;
}

/** Unpacks gzip, and stops as soon as the contents pass `room` bytes. */
async function contentsOf(file: File, room: number): Promise<Uint8Array> {
  const tooLarge = new Error(
    `That is more than ${formatBytes(MAX_BYTES)}. Use taxii-cli push, which takes any size.`,
  );
  if (file.size > room) throw tooLarge;
  if (!isGzip(new Uint8Array(await file.slice(0, 2).arrayBuffer())))
    return new Uint8Array(await file.arrayBuffer());

  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const chunk of gunzip(
    file.stream(),
    `${file.name} is a gzip file that is damaged or cut short.`,
  )) {
    size += chunk.length;
    if (size > room) throw tooLarge;
    chunks.push(chunk);
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

/** Reads every file through first, so that a broken one changes nothing. */
export async function readBundles(files: File[]): Promise<(Bundle & { count: number })[]> {
  const bundles = [];
  let room = MAX_BYTES;
  for (const file of files) {
    const contents = await contentsOf(file, room);
    room -= contents.length;
    const groups: Uint8Array[][] = [];
    for await (const group of new BundleReader(file.name).read(asStream([toUtf8(contents, file.name)])))
      groups.push(group);
    bundles.push(await surveyBundle(file.name, () => asStream(groups)));
  }
  return bundles;
}
