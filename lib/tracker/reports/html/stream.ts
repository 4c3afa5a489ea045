import { toBase64 } from '@exodus/bytes/base64.js';
import { webStreamOf } from '../../../core/streams.ts';
import { createYielder } from '../../../core/time-slices.ts';
import type { Pictures } from '../document.ts';
import type { HtmlPiece } from './page.ts';

/** A multiple of three, so that the pieces join without padding. */
const BASE64_PIECE = 3 * 65_536;

async function* chunksOf(pieces: HtmlPiece[], pictures: Pictures): AsyncGenerator<Uint8Array> {
  const pause = createYielder();
  const encoder = new TextEncoder();
  for (const piece of pieces) {
    if (piece instanceof Uint8Array) {
      yield piece;
      await pause();
      continue;
    }
    const bytes = pictures.get(piece.picture) as Uint8Array;
    for (let at = 0; at < bytes.length; at += BASE64_PIECE) {
      yield encoder.encode(toBase64(bytes.subarray(at, at + BASE64_PIECE)));
      await pause();
    }
  }
}

/** Pictures are encoded as they are sent, so none is held as text. */
export function htmlStream(pieces: HtmlPiece[], pictures: Pictures): ReadableStream<Uint8Array> {
  return webStreamOf(chunksOf(pieces, pictures));
}
