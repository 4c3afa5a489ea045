import type { FileStore } from '../../../platform/file-store.ts';
import { mediaTypeOfName } from '../../files/download.ts';
import { MAX_EVIDENCE_MIB, MAX_IMAGE_MEGAPIXELS, MAX_IMAGE_MIB, MIB } from '../limits.ts';
import { type Picture, readPicture } from './images.ts';

export interface Attachment {
  id: number;
  name: string;
  content_type: string;
  size: number;
  caption: string | null;
  file_key: string;
}

/** Why an attachment is not shown. */
interface Obstacle {
  kind: 'not_image' | 'too_large' | 'too_many_pixels' | 'no_room' | 'missing' | 'unreadable';
  limit?: number;
}

export type ReportEvidence = Attachment &
  ({ picture: Picture } | { picture?: undefined; obstacle: Obstacle });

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
    const outcome = await this.#pictureOrObstacle(attachment);
    return 'kind' in outcome ? { ...attachment, obstacle: outcome } : { ...attachment, picture: outcome };
  }

  async #pictureOrObstacle(attachment: Attachment): Promise<Picture | Obstacle> {
    if (!mayBeImage(attachment)) return { kind: 'not_image' };
    if (attachment.size > MAX_IMAGE_MIB * MIB) return { kind: 'too_large', limit: MAX_IMAGE_MIB };
    if (attachment.size > this.#bytesLeft) return { kind: 'no_room', limit: MAX_EVIDENCE_MIB };
    this.#bytesLeft -= attachment.size;
    const content = await this.#files.get(attachment.file_key);
    if (!content) return { kind: 'missing' };
    const picture = readPicture(new Uint8Array(await new Response(content).arrayBuffer()));
    if (!picture) return { kind: 'unreadable' };
    const isHuge = picture.width * picture.height > MAX_IMAGE_MEGAPIXELS * 1e6;
    return isHuge ? { kind: 'too_many_pixels', limit: MAX_IMAGE_MEGAPIXELS } : picture;
  }
}
