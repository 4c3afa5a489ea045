import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, concatBytes } from '@noble/hashes/utils.js';
import { createYielder } from '../../core/time-slices.ts';
import { blocklists, type Requester, waitIfLarge, withSlotIfLarge } from '../../http/work-queues.ts';
import type { Db } from '../../platform/db.ts';
import type { Part } from './parts.ts';

/** More than the usual devices take, so their lists are read once. */
const MAX_KEPT_BYTES = 16 * 1024 * 1024;

/** What the headers say of a list. */
export interface Survey {
  /** Of the list's bytes alone, so it tells nothing of what the caller may not see. */
  digest: string;
  listed: number;
  leftOut: number;
  /** Undefined for a long list, which is read again as it is sent. */
  whole: Uint8Array<ArrayBuffer> | undefined;
}

export function survey(db: Db, requester: Requester, parts: AsyncIterable<Part>): Promise<Survey> {
  return withSlotIfLarge(blocklists, db, requester, async () => {
    const hash = sha256.create();
    const pause = createYielder();
    let kept: Uint8Array[] | undefined = [];
    let [size, listed, leftOut] = [0, 0, 0];
    for await (const part of parts) {
      hash.update(part.bytes);
      size += part.bytes.length;
      listed += part.listed;
      leftOut += part.leftOut;
      if (size > MAX_KEPT_BYTES) kept = undefined;
      kept?.push(part.bytes);
      await waitIfLarge(requester.request, size);
      await pause();
    }
    const digest = bytesToHex(hash.digest()).slice(0, 32);
    return { digest, listed, leftOut, whole: kept && concatBytes(...kept) };
  });
}
