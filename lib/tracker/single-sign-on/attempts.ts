import { parse, serialize } from 'hono/utils/cookie';
import { Refusal } from '../../core/refusal.ts';
import { keyedDigest, randomSecret } from '../../core/secrets.ts';
import type { Sql } from '../../platform/db.ts';

const ATTEMPT_SECONDS = 900;
const MAX_ATTEMPTS_PER_ADDRESS = 1000;

/** One trip to the provider. All but `state` derives from the browser's cookie, so the database holds no secret. */
export interface Attempt {
  state: string;
  nonce: string;
  verifier: string;
  digest: string;
}

/** Over https, the prefix keeps a neighbouring host from planting the cookie. */
function cookieName(secure: boolean): string {
  return `${secure ? '__Host-' : ''}parapet_sign_on`;
}

/** A browser keeps its secret, so that attempts in several tabs do not end each other. */
export function browserSecret(request: Request, secure: boolean): string {
  const held = parse(request.headers.get('Cookie') ?? '')[cookieName(secure)];
  return held && /^\w{43}$/.test(held) ? held : randomSecret(43);
}

export function setBrowserSecret(headers: Headers, secure: boolean, secret: string): void {
  const options = { httpOnly: true, sameSite: 'Lax', path: '/', secure, maxAge: ATTEMPT_SECONDS } as const;
  headers.append('Set-Cookie', serialize(cookieName(secure), secret, options));
}

export function attemptOf(secret: string, state: string = randomSecret(32)): Attempt {
  const derive = (use: string): string => keyedDigest(secret, `${use} ${state}`);
  return { state, nonce: derive('nonce'), verifier: derive('verifier'), digest: derive('attempt') };
}

/** Anyone can begin one, so an address's oldest make way for its newest. */
export async function keepAttempt(
  sql: Sql,
  { digest }: Attempt,
  address: string,
  sessionId: number | null,
): Promise<void> {
  await sql`
    insert into tracker_sign_on_attempts (digest, address, session_id, expires_at)
    values (${digest}, ${address}, ${sessionId}, now() + ${ATTEMPT_SECONDS} * interval '1 second')`;
  await sql`
    delete from tracker_sign_on_attempts where digest = any(array(
      select digest from tracker_sign_on_attempts where address = ${address}
      order by expires_at desc offset ${MAX_ATTEMPTS_PER_ADDRESS}))`;
}

/** Call it outside the request's transaction, so that a refusal does not bring the attempt back. */
export async function spendAttempt(sql: Sql, { digest }: Attempt, sessionId: number | null): Promise<void> {
  const { count } = await sql`
    delete from tracker_sign_on_attempts
    where digest = ${digest} and session_id is not distinct from ${sessionId} and expires_at > now()`;
  if (count === 0)
    throw new Refusal(
      'forbidden',
      'This sign-in has expired, was already used or began in another browser; start again',
    );
}

export async function forgetOldAttempts(sql: Sql): Promise<void> {
  await sql`delete from tracker_sign_on_attempts where expires_at <= now()`;
}
