import { hmac } from '@noble/hashes/hmac.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

const ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';
const UNBIASED_BYTES = 256 - (256 % ALPHABET.length);

/** Random letters and digits, nearly six bits each. */
export function randomSecret(length: number): string {
  let secret = '';
  while (secret.length < length) {
    for (const byte of crypto.getRandomValues(new Uint8Array(length))) {
      if (byte < UNBIASED_BYTES) secret += ALPHABET[byte % ALPHABET.length];
    }
  }
  return secret.slice(0, length);
}

/** What is stored in place of a random secret. It is too fast a hash for passwords. */
export function digest(secret: string): string {
  return bytesToHex(sha256(utf8ToBytes(secret)));
}

/** A digest that nobody can make, or test a guess against, without the secret. */
export function keyedDigest(secret: string, text: string): string {
  return bytesToHex(hmac(sha256, utf8ToBytes(secret), utf8ToBytes(text)));
}

/** Compares digests, so the time taken says nothing about where the secrets differ. */
export function sameSecret(a: string, b: string): boolean {
  return digest(a) === digest(b);
}
