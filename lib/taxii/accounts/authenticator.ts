import { RoundTrip } from '../../db/round-trip.ts';
import { quote, Refusal } from '../../http/errors.ts';
import { isStorable } from '../../http/fields.ts';
import type { Host } from '../../platform/host.ts';
import { digest, randomSecret } from '../../sign-in/secrets.ts';
import { checkPassword, throttled, throttleKey } from '../../sign-in/throttle.ts';
import { type Account, findAccount, findSignInRecord } from './accounts.ts';
import { type Credentials, decodeBasic } from './credentials.ts';
import { Tokens } from './tokens.ts';

const MAX_REMEMBERED_PASSWORDS = 10_000;
const SECRET_LENGTH = 43;

/** Turns credentials into an account. The account is read each time, so a change applies at once. */
export class Authenticator {
  readonly #host: Host;
  readonly #tokens: Tokens;
  readonly #digestKey = randomSecret(SECRET_LENGTH);
  /** Password checks that are running or have succeeded, oldest first. */
  readonly #checks = new Map<string, Promise<boolean>>();

  constructor(host: Host) {
    const { secret, token_ttl_secs } = host.settings.auth;
    if (!secret) host.logger.warn('auth.secret is not set, so TAXII tokens work only in this process');
    this.#host = host;
    this.#tokens = new Tokens(secret ?? randomSecret(SECRET_LENGTH), token_ttl_secs);
  }

  /** A 401 that tells the client which schemes to try. */
  challenge(message = 'Credentials are required'): Refusal {
    const basic = this.#host.settings.support_basic_auth ? 'Basic realm="TAXII", charset="UTF-8", ' : '';
    return new Refusal('unauthenticated', message, { 'WWW-Authenticate': `${basic}Bearer realm="TAXII"` });
  }

  async identify(
    authorization: string | undefined,
    address: string,
    trip = new RoundTrip(this.#host.db),
  ): Promise<Account | undefined> {
    if (!authorization) return undefined;
    const [, scheme = '', value = ''] = /^(\S+)\s+(.*)$/.exec(authorization) ?? [];
    switch (scheme.toLowerCase()) {
      case 'bearer':
      case 'token':
        return this.#byToken(value, trip);
      case 'basic':
        return this.#byBasic(value, address, trip);
      default:
        throw this.challenge(
          scheme ? `The ${quote(scheme)} scheme is not supported` : 'The Authorization header is malformed',
        );
    }
  }

  async issueToken(credentials: Credentials, address: string): Promise<string> {
    return this.#tokens.issue(
      (await this.#byPassword(credentials, address, new RoundTrip(this.#host.db))).id,
    );
  }

  async #byToken(token: string, trip: RoundTrip): Promise<Account> {
    const id = this.#tokens.rememberedIdOf(token) ?? (await this.#tokens.accountIdOf(token));
    const account = id === undefined ? undefined : await findAccount(trip, id);
    if (!account) throw this.challenge('The token is not valid or has expired');
    return account;
  }

  #byBasic(encoded: string, address: string, trip: RoundTrip): Promise<Account> {
    if (!this.#host.settings.support_basic_auth) {
      throw this.challenge('Basic authentication is switched off; get a token from /management/auth');
    }
    const credentials = decodeBasic(encoded);
    if (!credentials) throw this.challenge('Basic credentials must be username:password in base64');
    return this.#byPassword(credentials, address, trip);
  }

  async #byPassword({ username, password }: Credentials, address: string, trip: RoundTrip): Promise<Account> {
    const key = throttleKey('taxii', username, address);
    const record = await findSignInRecord(trip, isStorable(username) ? username : null, key);
    if (record.secondsThrottled !== null) throw throttled(record.secondsThrottled);
    const matches = await this.#check(key, password, record.passwordHash);
    if (!matches || !record.account) throw this.challenge('Wrong username or password');
    return record.account;
  }

  /** A match is remembered for one address only, or strangers could test guesses without being counted. */
  #check(key: string, password: string, storedHash: string | null): Promise<boolean> {
    const fingerprint = digest(JSON.stringify([this.#digestKey, key, storedHash, password]));
    const known = this.#checks.get(fingerprint);
    if (known) return known;

    const check = checkPassword(this.#host, key, password, storedHash);
    this.#checks.set(fingerprint, check);
    const settle = (matches: boolean): void => {
      const [oldest = ''] = this.#checks.keys();
      if (!matches) this.#checks.delete(fingerprint);
      else if (this.#checks.size > MAX_REMEMBERED_PASSWORDS) this.#checks.delete(oldest);
    };
    check.then(settle, () => settle(false));
    return check;
  }
}
