import { type Source, UpstreamError } from './source.ts';

/** Shorter values, such as `limit=5`, would blank out harmless parts of a message. */
const MIN_QUERY_SECRET = 6;

export function authorizationOf({ username, password, token }: Source): string | undefined {
  if (token) {
    // The error from `Headers` would show the token.
    if (!/^[!-~]+$/.test(token.trim()))
      throw new UpstreamError('The token holds characters that no token has');
    return `Bearer ${token.trim()}`;
  }
  if (!username && !password) return undefined;
  const bytes = new TextEncoder().encode(`${username ?? ''}:${password ?? ''}`);
  return `Basic ${btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))}`;
}

/** The long runs of letters and digits in a URL's path, where some feeds put their key. TAXII's own ids are none. */
export function keysInPath({ pathname }: URL): string[] {
  const segments = pathname.replace(/[^/]*\/collections\/[^/]*/, '').split(/[/.]/);
  return segments.filter((segment) => /^[\w%=+~-]{20,}$/.test(segment) && /\d[a-z]/i.test(segment));
}

/** Blanks out the credentials, for a server that repeats them in its answer. */
export function withoutSecrets(text: string, source: Source): string {
  const url = new URL(source.url);
  const inQuery = [...url.searchParams].flatMap(([name, value]) =>
    /^(match\[|added_after$)/.test(name) || value.length < MIN_QUERY_SECRET ? [] : value,
  );
  const secrets = [authorizationOf(source)?.split(' ')[1], source.password, ...inQuery, ...keysInPath(url)]
    .flatMap((secret) => (secret ? [secret, new URLSearchParams({ s: secret }).toString().slice(2)] : []))
    .sort((a, b) => b.length - a.length);
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, '…'), text);
}
