import { scryptAsync } from '@noble/hashes/scrypt.js';

export interface ScryptCost {
  N: number;
  r: number;
  p: number;
  dkLen: number;
}

export interface PasswordHasher {
  scrypt(password: Uint8Array, salt: Uint8Array, cost: ScryptCost): Promise<Uint8Array>;
}

/** Runs anywhere, but on the event loop. A host with native scrypt should bring its own. */
export const portableHasher: PasswordHasher = { scrypt: scryptAsync };
