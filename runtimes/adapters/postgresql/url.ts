import { isIP } from 'node:net';
import { readTls, TLS_KEYWORDS, type Tls } from './tls.ts';

const CONNECT_TIMEOUT_SECONDS = 10;

// An `@` after the host means that a password's `/` or `?` was not escaped. The driver would then take
// part of the password for the host or the database, and repeat it in errors.
const POSTGRES_URL = /^postgres(?:ql)?(?:\+\w+)?:\/\/([^/?]*)(\/[^?@]*)?(?:\?(.*))?$/i;

/** Keywords of libpq that only tune a connection, or serve a way to sign in that fails by itself. */
const IGNORED = `authtype fallback_application_name gssdelegation gsslib keepalives_count keepalives_interval
  krbsrvname load_balance_hosts max_protocol_version oauth_client_id oauth_client_secret oauth_issuer
  oauth_scope sslcompression sslkeylogfile sslsni tcp_user_timeout tty`.split(/\s+/);

/** The driver reads UTF-8 and ISO dates only. It sets both on connecting, over `options` and any default. */
const FIXED = /^(client_encoding|datestyle)$/i;

/** Keywords that cannot be honoured and must not be ignored, with the values that ask for nothing. */
const UNSUPPORTED: Record<string, { cause: string; harmless?: RegExp }> = {
  gssencmode: { cause: 'GSSAPI encryption is not supported; use sslmode', harmless: /^(disable|prefer)$/ },
  min_protocol_version: { cause: 'only protocol 3.0 is supported', harmless: /^3\.0$/ },
  replication: { cause: 'an ordinary connection is needed', harmless: /^(0|false|no|off)$/i },
  requirepeer: { cause: "the user behind the server's socket cannot be checked" },
  scram_client_key: { cause: 'SCRAM keys are not supported; give the password' },
  scram_server_key: { cause: 'SCRAM keys are not supported; give the password' },
  service: { cause: 'service files are not read; put their settings in the URL' },
  servicefile: { cause: 'service files are not read; put their settings in the URL' },
  sslcertmode: {
    cause: 'whether the server asks for a certificate cannot be checked',
    harmless: /^(allow|disable)$/,
  },
  sslcrl: { cause: 'revocation lists cannot be checked' },
  sslcrldir: { cause: 'revocation lists cannot be checked' },
};

/** Keywords that protect a connection also come from libpq's variables, such as PGSSLMODE. */
const FROM_ENVIRONMENT = [...TLS_KEYWORDS, 'gssencmode', 'requirepeer', 'sslcrl', 'sslcrldir'];

const TRANSLATED = ['connect_timeout', 'hostaddr', 'keepalives', 'keepalives_idle', 'passfile'];

export interface PostgresqlAddress extends Tls {
  /** Holds only what the driver understands. It sends other parameters to the server as settings. */
  url: string;
  timing: { connect_timeout: number; keep_alive?: number };
  passfile: string | undefined;
}

function readKeywords(query: string): Map<string, string> {
  const keywords = new Map<string, string>();
  const given = new URLSearchParams(query);
  for (const [name, value] of given) if (value) keywords.set(name, value);
  // SQLAlchemy names several hosts by repeating the keyword.
  if (keywords.has('host')) keywords.set('host', given.getAll('host').join(','));
  for (const name of FROM_ENVIRONMENT) {
    const value = process.env[`PG${name.replaceAll('_', '').toUpperCase()}`];
    const isOverruled = keywords.has(name) || (name === 'sslmode' && keywords.has('ssl'));
    if (value && !isOverruled) keywords.set(name, value);
  }
  for (const [name, { cause, harmless }] of Object.entries(UNSUPPORTED)) {
    const value = keywords.get(name);
    if (value && !harmless?.test(value)) throw new Error(`database.url cannot use this ${name}: ${cause}`);
  }
  return keywords;
}

function readTiming(keywords: Map<string, string>): PostgresqlAddress['timing'] {
  const wholeNumber = (name: string): number | undefined => {
    const value = keywords.get(name);
    if (value === undefined) return undefined;
    if (!/^-?\d{1,6}$/.test(value)) throw new Error(`${name} in database.url must be a whole number`);
    return Math.max(0, Number(value));
  };
  const keepAlive = wholeNumber('keepalives') === 0 ? 0 : wholeNumber('keepalives_idle') || undefined;
  return {
    connect_timeout: wholeNumber('connect_timeout') ?? CONNECT_TIMEOUT_SECONDS,
    ...(keepAlive !== undefined && { keep_alive: keepAlive }),
  };
}

/** Reads a URL as libpq or SQLAlchemy would. Errors never show it, as it may hold a password. */
export function readPostgresqlUrl(text: string): PostgresqlAddress {
  const [, authority, path = '', query = ''] = POSTGRES_URL.exec(text.trim()) ?? [];
  if (authority === undefined || query.split('&').some((pair) => pair && !/^[\w.]+=/.test(pair))) {
    throw new Error(
      'database.url must look like postgres://user:password@host:5432/database, with any / ? or @ in a name or password percent-encoded',
    );
  }
  const keywords = readKeywords(query);
  const places = authority.slice(authority.lastIndexOf('@') + 1).split(',');
  const host = keywords.get('host') ?? places.map((place) => place.replace(/:\d*$/, '')).join(',');
  const address = keywords.get('hostaddr');

  const dropped = [...IGNORED, ...Object.keys(UNSUPPORTED), ...TLS_KEYWORDS, ...TRANSLATED];
  const kept = new Map([...keywords].filter(([name]) => !dropped.includes(name) && !FIXED.test(name)));
  if (kept.get('target_session_attrs') === 'any') kept.delete('target_session_attrs');
  if (address) kept.set('host', address);
  // The driver forgets the ports before the path once a keyword names the host.
  const ports = places.map((place) => /:(\d+)$/.exec(place)?.[1]);
  if (kept.has('host') && !kept.has('port') && ports.some(Boolean))
    kept.set('port', ports.map((port) => port ?? 5432).join(','));

  // As in libpq, a Unix socket never uses TLS.
  const isSocket = /^(\/|%2f)/i.test(address ?? (host || process.env.PGHOST || ''));
  const serverName = address && /^[\w.-]+$/.test(host) && !isIP(host) ? host : undefined;
  return {
    url: `postgres://${authority}${path}?${new URLSearchParams([...kept])}`,
    ...(isSocket ? { ssl: false, isTlsOptional: false } : readTls(keywords, serverName)),
    timing: readTiming(keywords),
    passfile: keywords.get('passfile'),
  };
}
