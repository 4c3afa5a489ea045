import { scrypt } from 'node:crypto';
import type { PasswordHasher } from '../../lib/platform/password-hasher.ts';

/** Hashes off the event loop. */
export const nativeHasher: PasswordHasher = {
  scrypt: (password, salt, { N, r, p, dkLen }) =>
    new Promise((resolve, reject) => {
      // The default allowance is just too small for our own cost. `lib` bounds what a stored hash may ask.
      const maxmem = 256 * r * (N + p + 2);
      scrypt(password, salt, dkLen, { N, r, p, maxmem }, (error, key) =>
        error ? reject(error) : resolve(key),
      );
    }),
};
