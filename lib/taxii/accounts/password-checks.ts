import { digest, randomSecret } from '../../core/secrets.ts';
import type { Host } from '../../platform/host.ts';
import { checkPassword, throttled, throttleKey } from '../../sign-in/throttle.ts';
import { findSignInRecord, type Holder } from './accounts.ts';
import type { PresentedCredentials } from './credentials.ts';

const MAX_REMEMBERED_PASSWORDS = 10_000;
const DIGEST_KEY_LENGTH = 43;

interface RightPassword {
  throttleKey: string;
  fingerprint: string;
}

function forgetOldest(cache: Set<string> | Map<string, unknown>): void {
  const [oldest = ''] = cache.keys();
  if (cache.size > MAX_REMEMBERED_PASSWORDS) cache.delete(oldest);
}

/** Checks passwords and caches the results, so that a polling client's password is hashed only once. */
export class PasswordChecks {
  readonly #host: Host;
  readonly #secret: string;
  readonly #digestKey = randomSecret(DIGEST_KEY_LENGTH);
  readonly #running = new Map<string, Promise<boolean>>();
  // Oldest first. Two caches, so that a flood of wrong guesses does not evict the right passwords.
  // Both are per address, or guesses from other addresses would bypass the throttle.
  readonly #right = new Map<string, RightPassword>();
  readonly #wrong = new Set<string>();

  /** `secret` is one that the servers of a cluster share. */
  constructor(host: Host, secret: string) {
    this.#host = host;
    this.#secret = secret;
  }

  /** Undefined for a wrong username or password. */
  async holderOf({ username, password }: PresentedCredentials, address: string): Promise<Holder | undefined> {
    const caller = JSON.stringify([username, address]);
    const known = this.#right.get(caller);
    const key = known?.throttleKey ?? throttleKey('taxii', username, address);
    const { holder, secondsThrottled } = await findSignInRecord(this.#host.db, username, key);
    if (secondsThrottled !== null) throw throttled(secondsThrottled);

    const storedHash = holder?.passwordHash;
    const fingerprint = `${digest(this.#digestKey + password)} ${storedHash}`;
    if (this.#right.get(caller)?.fingerprint === fingerprint) return holder;
    const check = (): Promise<boolean> => checkPassword(this.#host, key, password, storedHash, this.#secret);
    if (!(await this.#checkOnce(digest(key + fingerprint), check))) return undefined;
    forgetOldest(this.#right.set(caller, { throttleKey: key, fingerprint }));
    return holder;
  }

  /** The same attempt is not checked twice at once, nor again after it has failed. */
  async #checkOnce(attempt: string, check: () => Promise<boolean>): Promise<boolean> {
    if (this.#wrong.has(attempt)) return false;
    const running = this.#running.get(attempt);
    if (running) return running;

    const checking = check();
    this.#running.set(attempt, checking);
    const matches = await checking.finally(() => this.#running.delete(attempt));
    if (!matches) forgetOldest(this.#wrong.add(attempt));
    return matches;
  }
}
