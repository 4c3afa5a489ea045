import { errors, jwtVerify, SignJWT } from 'jose';
import { z } from 'zod';
import { digest } from '../../core/secrets.ts';
import type { Holder } from './accounts.ts';

const MAX_REMEMBERED_TOKENS = 10_000;
const SEAL_LENGTH = 32;

/** OpenTAXII writes only `account_id` and `exp`, and ignores the other claims. */
const claimsSchema = z.object({
  account_id: z.int(),
  exp: z.number(),
  seal: z.string().optional(),
  key_id: z.int().optional(),
});

type Claims = z.output<typeof claimsSchema>;

/** Binds a token to the current password. It cannot be used to test guesses, as the salt is secret. */
function sealOf({ passwordHash, tokenGeneration }: Holder): string {
  return digest(`token ${tokenGeneration} ${passwordHash}`).slice(0, SEAL_LENGTH);
}

/** What each remembered token's seal was last found to fit, so that it is not hashed on every request. */
const fitted = new WeakMap<Claims, Holder>();

/** False after a new password or a suspension. OpenTAXII's unsealed tokens end at the first of these. */
export function isCurrent(claims: Claims, holder: Holder): boolean {
  if (claims.seal === undefined) return holder.tokenGeneration === 0;
  const known = fitted.get(claims);
  if (known?.tokenGeneration === holder.tokenGeneration && known.passwordHash === holder.passwordHash)
    return true;
  if (claims.seal !== sealOf(holder)) return false;
  fitted.set(claims, holder);
  return true;
}

/** JSON Web Tokens with OpenTAXII's claims, so that either server accepts the other's. */
export class Tokens {
  readonly #key: Promise<CryptoKey>;
  readonly #lifetimeSeconds: number;
  /** A cache of the tokens with a valid signature, oldest first. */
  readonly #verified = new Map<string, Claims>();

  constructor(secret: string, lifetimeSeconds: number) {
    const bytes = new TextEncoder().encode(secret);
    this.#key = crypto.subtle.importKey('raw', bytes, { name: 'HMAC', hash: 'SHA-256' }, false, [
      'sign',
      'verify',
    ]);
    this.#lifetimeSeconds = lifetimeSeconds;
  }

  async issue(holder: Holder): Promise<string> {
    return new SignJWT({
      account_id: holder.account.id,
      seal: sealOf(holder),
      key_id: holder.account.key?.id,
    })
      .setProtectedHeader({ alg: 'HS256', typ: 'JWT' })
      .setExpirationTime(Math.ceil(Date.now() / 1000) + this.#lifetimeSeconds)
      .sign(await this.#key);
  }

  /** Undefined unless `verify` has accepted the token, and it has not expired. */
  remembered(token: string): Claims | undefined {
    const known = this.#verified.get(token);
    return known && Date.now() < known.exp * 1000 ? known : undefined;
  }

  /** Undefined for a token that is forged, expired or malformed. */
  async verify(token: string): Promise<Claims | undefined> {
    this.#verified.delete(token);
    try {
      const { payload } = await jwtVerify(token, await this.#key, { algorithms: ['HS256'] });
      const claims = claimsSchema.safeParse(payload).data;
      if (claims) this.#verified.set(token, claims);
      const [oldest = ''] = this.#verified.keys();
      if (this.#verified.size > MAX_REMEMBERED_TOKENS) this.#verified.delete(oldest);
      return claims;
    } catch (error) {
      if (error instanceof errors.JOSEError) return undefined;
      throw error;
    }
  }
}
