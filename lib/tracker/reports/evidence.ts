import type { FileStore } from '../../platform/file-store.ts';
import { mediaTypeOfName } from '../files/download.ts';
import { type Picture, readPicture } from './images.ts';
import { MAX_EVIDENCE_MIB, MAX_IMAGE_MEGAPIXELS, MAX_IMAGE_MIB, MIB } from './limits.ts';

export interface Attachment {
  id: number;
  name: string;
  content_type: string;
  size: number;
  caption: string | null;
  file_key: string;
}

/** An attachment with its picture, or with the reason why it is not shown. */
export type ReportEvidence = Attachment & ({ picture: Picture } | { picture?: undefined; reason: string });

function mayBeImage({ name, content_type }: Attachment): boolean {
  const types = [content_type.toLowerCase(), mediaTypeOfName(name)];
  return !name.includes('.') || types.some((type) => type.startsWith('image/'));
}

/** Reads one report's images until their budget is spent. */
export class EvidenceReader {
  readonly #files: FileStore;
  #bytesLeft = MAX_EVIDENCE_MIB * MIB;

  constructor(files: FileStore) {
    this.#files = files;
  }

  async read(attachment: Attachment): Promise<ReportEvidence> {
    const outcome = await this.#pictureOrReason(attachment);
    return typeof outcome === 'string'
      ? { ...attachment, reason: outcome }
      : { ...attachment, picture: outcome };
  }

  async #pictureOrReason(attachment: Attachment): Promise<Picture | string> {
    if (!mayBeImage(attachment)) return 'it is not an image';
    if (attachment.size > MAX_IMAGE_MIB * MIB) return `it is larger than ${MAX_IMAGE_MIB} MiB`;
    if (attachment.size > this.#bytesLeft) return `a report holds at most ${MAX_EVIDENCE_MIB} MiB of images`;
    this.#bytesLeft -= attachment.size;
    const content = await this.#files.get(attachment.file_key);
    if (!content) return 'its content is missing';
    const picture = readPicture(new Uint8Array(await new Response(content).arrayBuffer()));
    if (!picture) return 'it is not a readable PNG, JPEG or GIF image';
    const isHuge = picture.width * picture.height > MAX_IMAGE_MEGAPIXELS * 1e6;
    return isHuge ? `it is larger than ${MAX_IMAGE_MEGAPIXELS} megapixels` : picture;
  }
}
