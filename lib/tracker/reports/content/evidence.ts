import type { FileStore } from '../../../platform/file-store.ts';
import { mediaTypeOfName } from '../../files/download.ts';
import type { Picture, Pictures } from '../document.ts';
import {
  MAX_EVIDENCE_MIB,
  MAX_IMAGE_MEGAPIXELS,
  MAX_IMAGE_MIB,
  MAX_LISTINGS_MIB,
  MAX_REPORT_WEBP_MEGAPIXELS,
  MAX_WEBP_MEGAPIXELS,
  MIB,
  TEXT_FILE_HEAD_KIB,
} from '../limits.ts';
import { readPicture } from './images.ts';
import { type Listing, readListing } from './listings.ts';

export interface Attachment {
  id: number;
  name: string;
  content_type: string;
  size: number;
  caption: string | null;
  file_key: string;
  unmasked: boolean;
}

/** Why an attachment is not shown. */
interface Obstacle {
  kind:
    | 'not_image'
    | 'too_large'
    | 'too_many_pixels'
    | 'no_room'
    | 'no_room_for_text'
    | 'no_room_for_webp'
    | 'missing'
    | 'unreadable';
  limit?: number;
}

type Outcome =
  | { picture: Picture; listing?: undefined; obstacle?: undefined }
  | { picture?: undefined; listing: Listing; obstacle?: undefined }
  | { picture?: undefined; listing?: undefined; obstacle: Obstacle };

export type ReportEvidence = Attachment & Outcome;

const HEAD_BYTES = TEXT_FILE_HEAD_KIB * 1024;

function isCalledImage({ name, content_type }: Attachment): boolean {
  const types = [content_type.toLowerCase(), mediaTypeOfName(name)];
  return /\.svg$/i.test(name) || types.some((type) => type.startsWith('image/'));
}

function notShown(kind: Obstacle['kind'], limit?: number): Outcome {
  return { obstacle: { kind, limit } };
}

async function firstBytes(content: ReadableStream<Uint8Array>, length: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(length);
  const reader = content.getReader();
  let filled = 0;
  while (filled < length) {
    const { done, value } = await reader.read();
    if (done) break;
    const wanted = value.subarray(0, length - filled);
    bytes.set(wanted, filled);
    filled += wanted.length;
  }
  await reader.cancel();
  return bytes.subarray(0, filled);
}

/** Reads one report's images and text files until their budgets are spent. */
export class EvidenceReader {
  readonly pictures: Pictures = new Map();
  readonly #files: FileStore;
  #imageBytesLeft = MAX_EVIDENCE_MIB * MIB;
  #webpMegapixelsLeft = MAX_REPORT_WEBP_MEGAPIXELS;
  #textBytesLeft = MAX_LISTINGS_MIB * MIB;

  constructor(files: FileStore) {
    this.#files = files;
  }

  async read(attachment: Attachment): Promise<ReportEvidence> {
    if (isCalledImage(attachment)) return { ...attachment, ...(await this.#image(attachment)) };
    const asText = await this.#text(attachment);
    const mayBeImage = asText.obstacle && !attachment.name.includes('.');
    return { ...attachment, ...(mayBeImage ? await this.#image(attachment) : asText) };
  }

  async #text(attachment: Attachment): Promise<Outcome> {
    const length = Math.min(attachment.size, HEAD_BYTES);
    if (length > this.#textBytesLeft) return notShown('no_room_for_text', MAX_LISTINGS_MIB);
    const content = await this.#files.get(attachment.file_key);
    if (!content) return notShown('missing');
    const listing = readListing(await firstBytes(content, length), attachment);
    if (!listing) return notShown('not_image');
    this.#textBytesLeft -= length;
    return { listing };
  }

  async #image({ size, file_key }: Attachment): Promise<Outcome> {
    if (size > MAX_IMAGE_MIB * MIB) return notShown('too_large', MAX_IMAGE_MIB);
    if (size > this.#imageBytesLeft) return notShown('no_room', MAX_EVIDENCE_MIB);
    this.#imageBytesLeft -= size;
    const content = await this.#files.get(file_key);
    if (!content) return notShown('missing');
    const file = readPicture(await firstBytes(content, size));
    if (!file) return notShown('unreadable');
    const { bytes, ...picture } = file;
    const outcome = this.#withinLimits({ ...picture, key: file_key });
    if (outcome.picture) this.pictures.set(file_key, bytes);
    return outcome;
  }

  #withinLimits(picture: Picture): Outcome {
    const isWebp = picture.mediaType === 'image/webp';
    const megapixels = (picture.width * picture.height) / 1e6;
    const limit = isWebp ? MAX_WEBP_MEGAPIXELS : MAX_IMAGE_MEGAPIXELS;
    if (megapixels > limit) return notShown('too_many_pixels', limit);
    if (!isWebp) return { picture };
    if (megapixels > this.#webpMegapixelsLeft)
      return notShown('no_room_for_webp', MAX_REPORT_WEBP_MEGAPIXELS);
    this.#webpMegapixelsLeft -= megapixels;
    return { picture };
  }
}
