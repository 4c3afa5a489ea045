import { parse, serialize } from 'hono/utils/cookie';
import type { Peer } from '../../http/peer.ts';

const COOKIE_NAME = 'parapet_session';

export const SESSION_SECONDS = 14 * 24 * 3600;

export function sessionTokenOf(request: Request): string | undefined {
  return parse(request.headers.get('Cookie') ?? '', COOKIE_NAME)[COOKIE_NAME];
}

/** Sets the cookie or, with an empty token, clears it. */
export function setSessionCookie(headers: Headers, peer: Peer, token: string): void {
  const secure = peer.baseUrl.startsWith('https:');
  const maxAge = token ? SESSION_SECONDS : 0;
  headers.append(
    'Set-Cookie',
    serialize(COOKIE_NAME, token, { httpOnly: true, sameSite: 'Lax', path: '/', secure, maxAge }),
  );
}
