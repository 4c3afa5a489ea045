import { bytesToHex } from '@noble/hashes/utils.js';
import { randomSecret, sameSecret } from '../core/secrets.ts';
import type { PasswordHasher } from '../platform/password-hasher.ts';

// Hashes use werkzeug's format, `method$salt$hex`, so that OpenTAXII and Parapet read each other's.
const METHOD = 'scrypt:32768:8:1';
const MAX_SCRYPT_BYTES = 256 * 1024 * 1024;
const PBKDF2_HASHES: Record<string, [name: string, bits: number]> = {
  sha1: ['SHA-1', 160],
  sha256: ['SHA-256', 256],
  sha384: ['SHA-384', 384],
  sha512: ['SHA-512', 512],
};

function scryptCostOf(method: string): { N: number; r: number; p: number } | undefined {
  const [, N = 0, r = 0, p = 0] = /^scrypt:(\d+):(\d+):(\d+)$/.exec(method)?.map(Number) ?? [];
  const usable = N > 1 && Number.isInteger(Math.log2(N)) && r * p > 0 && 128 * N * r * p <= MAX_SCRYPT_BYTES;
  return usable ? { N, r, p } : undefined;
}

function pbkdf2CostOf(method: string): { hash: string; bits: number; iterations: number } | undefined {
  const [, hashName = '', rounds] = /^pbkdf2:(sha\d+):([1-9]\d{0,6})$/.exec(method) ?? [];
  const known = PBKDF2_HASHES[hashName];
  return known && { hash: known[0], bits: known[1], iterations: Number(rounds) };
}

/** Whether any password could match a stored hash. */
export function isVerifiable(stored: string | null): boolean {
  const [method = '', , expected = ''] = (stored ?? '').split('$');
  return /^[0-9a-f]+$/.test(expected) && Boolean(scryptCostOf(method) ?? pbkdf2CostOf(method));
}

async function derive(
  hasher: PasswordHasher,
  method: string,
  salt: string,
  password: string,
): Promise<string | undefined> {
  const passwordBytes = new TextEncoder().encode(password);
  const saltBytes = new TextEncoder().encode(salt);

  const cost = scryptCostOf(method);
  if (cost) return bytesToHex(await hasher.scrypt(passwordBytes, saltBytes, { ...cost, dkLen: 64 }));

  const pbkdf2 = pbkdf2CostOf(method);
  if (!pbkdf2) return undefined;
  const { hash, bits, iterations } = pbkdf2;
  const key = await crypto.subtle.importKey('raw', passwordBytes, 'PBKDF2', false, ['deriveBits']);
  const parameters = { name: 'PBKDF2', hash, salt: saltBytes, iterations };
  return bytesToHex(new Uint8Array(await crypto.subtle.deriveBits(parameters, key, bits)));
}

export async function hashPassword(hasher: PasswordHasher, password: string): Promise<string> {
  const salt = randomSecret(16);
  return `${METHOD}$${salt}$${await derive(hasher, METHOD, salt, password)}`;
}

interface Comparison {
  matches: boolean;
  /** The slow hash of the given password, with the stored salt. Undefined if that cannot be made. */
  derived: string | undefined;
}

/** Without a stored hash it does the same work and fails, so that timing does not reveal accounts. */
export async function comparePassword(
  hasher: PasswordHasher,
  password: string,
  stored: string | null | undefined,
): Promise<Comparison> {
  const [method = '', salt = '', expected = ''] = (stored ?? `${METHOD}$absent$`).split('$');
  const derived = await derive(hasher, method, salt, password);
  return { matches: derived !== undefined && sameSecret(derived, expected), derived };
}
