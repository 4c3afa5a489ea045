import { decodeTextLeniently, encodingOf } from '../../../formats/text/encoding.ts';
import { MAX_LISTING_LENGTH, MAX_LISTING_LINES } from '../limits.ts';
import { printable } from '../printable.ts';
import { masked } from './masked.ts';

/** A text file as it prints. */
export interface Listing {
  text: string;
  /** The file goes on after it. */
  is_cut: boolean;
}

/** Documents that are stored as text, but not to be read so. */
const DOCUMENT = /^(?:%PDF-|%!PS|\{\\rtf)/;
/** Text may have a few stray bytes. Other files have more than this share. */
const STRAY_SHARE = 0.1;

function textOf(bytes: Uint8Array, contentType: string): string | undefined {
  const declared = /charset="?([\w-]+)/i.exec(contentType)?.[1];
  let decoded: string;
  try {
    decoded = decodeTextLeniently(bytes, encodingOf(bytes, 'The file', declared));
  } catch {
    // An unknown encoding, or zero bytes.
    return undefined;
  }
  if (decoded.includes('\0') || DOCUMENT.test(decoded)) return undefined;
  const text = printable(decoded).replace(/\r\n?/g, '\n');
  return text.split('\uFFFD').length - 1 > STRAY_SHARE * text.length ? undefined : text;
}

/** `head` is the start of the file. Undefined if that is not text. */
export function readListing(
  head: Uint8Array,
  file: { content_type: string; size: number; unmasked: boolean },
): Listing | undefined {
  const text = textOf(head, file.content_type)?.trimEnd();
  if (!text) return undefined;
  const whole = file.unmasked ? text : masked(text);
  const lines = whole.slice(0, MAX_LISTING_LENGTH).split('\n', MAX_LISTING_LINES);
  const kept = lines.join('\n').replace(/\p{Surrogate}$/u, '');
  return { text: kept, is_cut: kept.length < whole.length || head.length < file.size };
}
