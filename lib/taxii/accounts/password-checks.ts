import { digest, randomSecret } from '../../core/secrets.ts';
import type { Host } from '../../platform/host.ts';
import { checkPassword, throttled, throttleKey } from '../../sign-in/throttle.ts';
import { findSignInRecord, type Holder } from './accounts.ts';
import type { PresentedCredentials } from './credentials.ts';

const MAX_REMEMBERED_PASSWORDS = 10_000;
const DIGEST_KEY_LENGTH = 43;

/** Checks passwords and caches the results, so that a polling client's password is hashed only once. */
export class PasswordChecks {
  readonly #host: Host;
  readonly #secret: string;
  readonly #digestKey = randomSecret(DIGEST_KEY_LENGTH);
  readonly #running = new Map<string, Promise<boolean>>();
  // Oldest first. Two caches, so that a flood of wrong guesses does not evict the right passwords.
  readonly #right = new Set<string>();
  readonly #wrong = new Set<string>();

  /** `secret` is one that the servers of a cluster share. */
  constructor(host: Host, secret: string) {
    this.#host = host;
    this.#secret = secret;
  }

  /** Undefined for a wrong username or password. */
  async holderOf({ username, password }: PresentedCredentials, address: string): Promise<Holder | undefined> {
    const key = throttleKey('taxii', username, address);
    const { holder, secondsThrottled } = await findSignInRecord(this.#host.db, username, key);
    if (secondsThrottled !== null) throw throttled(secondsThrottled);
    return (await this.#matches(key, password, holder?.passwordHash)) ? holder : undefined;
  }

  /** Results are cached per address, or guesses from other addresses would bypass the throttle. */
  async #matches(key: string, password: string, storedHash: string | null | undefined): Promise<boolean> {
    const fingerprint = digest(JSON.stringify([this.#digestKey, key, storedHash, password]));
    if (this.#right.has(fingerprint)) return true;
    if (this.#wrong.has(fingerprint)) return false;
    const running = this.#running.get(fingerprint);
    if (running) return running;

    const check = checkPassword(this.#host, key, password, storedHash, this.#secret);
    this.#running.set(fingerprint, check);
    const matches = await check.finally(() => this.#running.delete(fingerprint));
    const cache = (matches ? this.#right : this.#wrong).add(fingerprint);
    const [oldest = ''] = cache;
    if (cache.size > MAX_REMEMBERED_PASSWORDS) cache.delete(oldest);
    return matches;
  }
}
