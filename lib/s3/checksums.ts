import { md5 } from '@noble/hashes/legacy.js';
import { bytesToHex } from '@noble/hashes/utils.js';

const PIECE_BYTES = 4 * 1024 * 1024;

/** The web's own crypto has no MD5, so other requests get their turn between pieces. */
async function md5Of(body: Uint8Array): Promise<Uint8Array> {
  const hash = md5.create();
  for (let at = 0; at < body.length; at += PIECE_BYTES) {
    if (at > 0) await new Promise((resolve) => setTimeout(resolve));
    hash.update(body.subarray(at, at + PIECE_BYTES));
  }
  return hash.digest();
}

/**
 * The headers by which the store refuses content that was damaged on the way. Object Lock demands Content-MD5
 * or one of the newer checksums, which not every store knows.
 */
export async function checksumHeaders(body?: Uint8Array<ArrayBuffer>): Promise<Record<string, string>> {
  const sha256 = new Uint8Array(await crypto.subtle.digest('SHA-256', body ?? new Uint8Array()));
  return {
    'X-Amz-Content-Sha256': bytesToHex(sha256),
    ...(body && { 'Content-MD5': btoa(String.fromCharCode(...(await md5Of(body)))) }),
  };
}
