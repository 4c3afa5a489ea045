import { errors, jwtVerify, SignJWT } from 'jose';

const MAX_REMEMBERED_TOKENS = 10_000;

/** JSON Web Tokens with OpenTAXII's claims, so that either server accepts the other's. */
export class Tokens {
  readonly #key: Promise<CryptoKey>;
  readonly #lifetimeSeconds: number;
  /** Tokens whose signature held, oldest first. */
  readonly #verified = new Map<string, { accountId: number; expiresAt: number }>();

  constructor(secret: string, lifetimeSeconds: number) {
    const bytes = new TextEncoder().encode(secret);
    this.#key = crypto.subtle.importKey('raw', bytes, { name: 'HMAC', hash: 'SHA-256' }, false, [
      'sign',
      'verify',
    ]);
    this.#lifetimeSeconds = lifetimeSeconds;
  }

  async issue(accountId: number): Promise<string> {
    return new SignJWT({ account_id: accountId })
      .setProtectedHeader({ alg: 'HS256', typ: 'JWT' })
      .setExpirationTime(Math.ceil(Date.now() / 1000) + this.#lifetimeSeconds)
      .sign(await this.#key);
  }

  /** Undefined unless `accountIdOf` has accepted the token, and it is still valid. */
  rememberedIdOf(token: string): number | undefined {
    const known = this.#verified.get(token);
    return known && Date.now() < known.expiresAt ? known.accountId : undefined;
  }

  /** Undefined for a token that is forged, expired or malformed. */
  async accountIdOf(token: string): Promise<number | undefined> {
    this.#verified.delete(token);
    try {
      const { payload } = await jwtVerify<{ account_id?: number }>(token, await this.#key, {
        algorithms: ['HS256'],
        requiredClaims: ['exp'],
      });
      const { account_id: accountId, exp = 0 } = payload;
      if (accountId === undefined || !Number.isSafeInteger(accountId)) return undefined;
      this.#verified.set(token, { accountId, expiresAt: exp * 1000 });
      const [oldest = ''] = this.#verified.keys();
      if (this.#verified.size > MAX_REMEMBERED_TOKENS) this.#verified.delete(oldest);
      return accountId;
    } catch (error) {
      if (error instanceof errors.JOSEError) return undefined;
      throw error;
    }
  }
}
