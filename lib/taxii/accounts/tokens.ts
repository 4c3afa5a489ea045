import { errors, jwtVerify, SignJWT } from 'jose';

/** JSON Web Tokens with OpenTAXII's claims, so that either server accepts the other's. */
export class Tokens {
  readonly #key: Promise<CryptoKey>;
  readonly #lifetimeSeconds: number;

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

  /** Undefined for a token that is forged, expired or malformed. */
  async accountIdOf(token: string): Promise<number | undefined> {
    try {
      const { payload } = await jwtVerify<{ account_id?: number }>(token, await this.#key, {
        algorithms: ['HS256'],
        requiredClaims: ['exp'],
      });
      return Number.isSafeInteger(payload.account_id) ? payload.account_id : undefined;
    } catch (error) {
      if (error instanceof errors.JOSEError) return undefined;
      throw error;
    }
  }
}
