import { quote, Refusal } from '../../core/refusal.ts';
import { randomSecret } from '../../core/secrets.ts';
import type { Host } from '../../platform/host.ts';
import { type Account, findHolder, type Holder } from './accounts.ts';
import { decodeBasic, type PresentedCredentials } from './credentials.ts';
import { findKeyHolder, isKey } from './keys.ts';
import { PasswordChecks } from './password-checks.ts';
import { isCurrent, Tokens } from './tokens.ts';

const SECRET_LENGTH = 43;

/** Turns credentials into an account. The account is read each time, so a change applies at once. */
export class Authenticator {
  readonly #host: Host;
  readonly #tokens: Tokens;
  readonly passwords: PasswordChecks;

  constructor(host: Host) {
    const { secret, token_ttl_secs } = host.settings.auth;
    if (!secret) host.logger.warn('auth.secret is not set, so TAXII tokens work only in this process');
    this.#host = host;
    const secretInUse = secret ?? randomSecret(SECRET_LENGTH);
    this.#tokens = new Tokens(secretInUse, token_ttl_secs);
    this.passwords = new PasswordChecks(host, secretInUse);
  }

  /** A 401 that tells the client which schemes to try. */
  challenge(message = 'Credentials are required'): Refusal {
    const basic = this.#host.settings.support_basic_auth ? 'Basic realm="TAXII", charset="UTF-8", ' : '';
    return new Refusal('unauthenticated', message, { 'WWW-Authenticate': `${basic}Bearer realm="TAXII"` });
  }

  async identify(authorization: string | undefined, address: string): Promise<Account | undefined> {
    if (!authorization) return undefined;
    const [, scheme = '', value = ''] = /^(\S+)\s+(.*)$/.exec(authorization) ?? [];
    switch (scheme.toLowerCase()) {
      case 'bearer':
      case 'token':
        return (await (isKey(value) ? this.#byKey(value) : this.#byToken(value))).account;
      case 'basic':
        return (await this.#byBasic(value, address)).account;
      default:
        throw this.challenge(
          scheme ? `The ${quote(scheme)} scheme is not supported` : 'The Authorization header is malformed',
        );
    }
  }

  async issueToken(credentials: PresentedCredentials, address: string): Promise<string> {
    return this.#tokens.issue(await this.#byCredentials(credentials, address));
  }

  #admit(holder: Holder | undefined, otherwise: string): Holder {
    if (!holder) throw this.challenge(otherwise);
    if (holder.account.suspended) throw this.challenge('The account is suspended');
    return holder;
  }

  /** A token that was issued for a key stops working when the key does. */
  async #byToken(token: string): Promise<Holder> {
    const invalid = 'The token is not valid or has expired';
    const claims = this.#tokens.remembered(token) ?? (await this.#tokens.verify(token));
    if (!claims) throw this.challenge(invalid);
    const { account_id, key_id } = claims;
    const holder = await (key_id === undefined
      ? findHolder(this.#host.db, account_id)
      : findKeyHolder(this.#host.db, { id: key_id }));
    return this.#admit(holder && isCurrent(claims, holder) ? holder : undefined, invalid);
  }

  /** Keys cannot be guessed, so they are neither hashed slowly nor throttled. */
  async #byKey(key: string, username?: string): Promise<Holder> {
    const holder = await findKeyHolder(this.#host.db, { key });
    const isTheirs = username === undefined || username === holder?.account.username;
    return this.#admit(isTheirs ? holder : undefined, "The key is revoked, expired or not this account's");
  }

  #byBasic(encoded: string, address: string): Promise<Holder> {
    if (!this.#host.settings.support_basic_auth) {
      throw this.challenge('Basic authentication is switched off; get a token from /management/auth');
    }
    const credentials = decodeBasic(encoded);
    if (!credentials) throw this.challenge('Basic credentials must be username:password in base64');
    return this.#byCredentials(credentials, address);
  }

  async #byCredentials(credentials: PresentedCredentials, address: string): Promise<Holder> {
    if (isKey(credentials.password)) return this.#byKey(credentials.password, credentials.username);
    return this.#admit(await this.passwords.holderOf(credentials, address), 'Wrong username or password');
  }
}
