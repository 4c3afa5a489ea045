import { scrypt } from 'node:crypto';
import type { PasswordHasher } from '../../lib/platform/password-hasher.ts';

/** Hashes off the event loop. */
export const nativeHasher: PasswordHasher = {
  scrypt: (password, salt, { N, r, p, dkLen }) =>
    new Promise((resolve, reject) => {
      // Node's default memory limit is too low for our parameters. `lib` limits those of a stored hash.
      const maxmem = 256 * r * (N + p + 2);
      scrypt(password, salt, dkLen, { N, r, p, maxmem }, (error, key) =>
        error ? reject(error) : resolve(key),
      );
    }),
};
