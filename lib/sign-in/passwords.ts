import { bytesToHex } from '@noble/hashes/utils.js';
import type { PasswordHasher } from '../platform/password-hasher.ts';
import { randomSecret, sameSecret } from './secrets.ts';

// Hashes are `method$salt$hex`, as werkzeug writes them, so that OpenTAXII reads ours and we read its.
const METHOD = 'scrypt:32768:8:1';
const MAX_SCRYPT_BYTES = 256 * 1024 * 1024;
const PBKDF2_HASHES: Record<string, [name: string, bits: number]> = {
  sha1: ['SHA-1', 160],
  sha256: ['SHA-256', 256],
  sha384: ['SHA-384', 384],
  sha512: ['SHA-512', 512],
};

async function derive(
  hasher: PasswordHasher,
  method: string,
  salt: string,
  password: string,
): Promise<string | undefined> {
  const passwordBytes = new TextEncoder().encode(password);
  const saltBytes = new TextEncoder().encode(salt);

  const [, N = 0, r = 0, p = 0] = /^scrypt:(\d+):(\d+):(\d+)$/.exec(method)?.map(Number) ?? [];
  if (N > 1 && Number.isInteger(Math.log2(N)) && r * p > 0 && 128 * N * r * p <= MAX_SCRYPT_BYTES) {
    return bytesToHex(await hasher.scrypt(passwordBytes, saltBytes, { N, r, p, dkLen: 64 }));
  }

  const [, hashName = '', rounds] = /^pbkdf2:(sha\d+):([1-9]\d{0,6})$/.exec(method) ?? [];
  const [hash, bits] = PBKDF2_HASHES[hashName] ?? [];
  if (!hash) return undefined;
  const key = await crypto.subtle.importKey('raw', passwordBytes, 'PBKDF2', false, ['deriveBits']);
  const parameters = { name: 'PBKDF2', hash, salt: saltBytes, iterations: Number(rounds) };
  return bytesToHex(new Uint8Array(await crypto.subtle.deriveBits(parameters, key, bits)));
}

export async function hashPassword(hasher: PasswordHasher, password: string): Promise<string> {
  const salt = randomSecret(16);
  return `${METHOD}$${salt}$${await derive(hasher, METHOD, salt, password)}`;
}

/** Without a stored hash it does the same work and says no, so that timing does not reveal accounts. */
export async function verifyPassword(
  hasher: PasswordHasher,
  password: string,
  stored: string | null | undefined,
): Promise<boolean> {
  const [method = '', salt = '', expected = ''] = (stored ?? `${METHOD}$absent$`).split('$');
  const derived = await derive(hasher, method, salt, password);
  return derived !== undefined && sameSecret(derived, expected);
}
