import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions, SecureVersion } from 'node:tls';
import { explain } from '../../../lib/core/errors.ts';

export const TLS_KEYWORDS = `requiressl ssl ssl_max_protocol_version ssl_min_protocol_version sslcert
  sslcertmode sslkey sslmode sslpassword sslrootcert`.split(/\s+/);

const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
const SWITCHES: Record<string, string> = { true: 'verify-full', false: 'disable' };
const USUAL_FILES = { sslrootcert: 'root.crt', sslcert: 'postgresql.crt', sslkey: 'postgresql.key' };

type Keywords = ReadonlyMap<string, string>;

export interface Tls {
  ssl: false | 'prefer' | ConnectionOptions;
  /** A server that turns TLS down may be reached without it. */
  isTlsOptional: boolean;
}

function readMode(keywords: Keywords): string {
  const isSystemRoot = keywords.get('sslrootcert') === 'system';
  const impliesTls =
    keywords.get('requiressl') === '1' ||
    keywords.get('sslnegotiation') === 'direct' ||
    Object.keys(USUAL_FILES).some((name) => keywords.has(name));
  const usual = isSystemRoot ? 'verify-full' : impliesTls ? 'require' : 'prefer';
  const stated = keywords.get('sslmode') ?? keywords.get('ssl') ?? usual;
  const mode = SWITCHES[stated] ?? stated;
  if (!MODES.includes(mode)) throw new Error(`sslmode in database.url must be one of ${MODES.join(', ')}`);
  if (isSystemRoot && mode !== 'verify-full')
    throw new Error('sslrootcert=system in database.url needs sslmode=verify-full');
  return mode;
}

function readVersion(keywords: Keywords, name: string): SecureVersion | undefined {
  const version = keywords.get(name);
  if (version && !/^TLSv1(\.[123])?$/i.test(version))
    throw new Error(`${name} in database.url must be a version such as TLSv1.3`);
  return version?.replace(/^tlsv/i, 'TLSv') as SecureVersion | undefined;
}

function readPem(keywords: Keywords, name: keyof typeof USUAL_FILES, mode: string): string | undefined {
  const usual = join(homedir(), '.postgresql', USUAL_FILES[name]);
  const path = keywords.get(name) ?? (!isOptional(mode) && existsSync(usual) ? usual : undefined);
  if (!path || path === 'system') return undefined;
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    return explain(`cannot read the ${name} of database.url`)(error);
  }
}

function isOptional(mode: string): boolean {
  return mode === 'allow' || mode === 'prefer';
}

/** `serverName` is the name to verify, where it is not the one that is connected to. */
export function readTls(keywords: Keywords, serverName: string | undefined): Tls {
  const mode = readMode(keywords);
  if (mode === 'disable') return { ssl: false, isTlsOptional: false };
  const ca = readPem(keywords, 'sslrootcert', mode);
  const cert = keywords.get('sslcertmode') === 'disable' ? undefined : readPem(keywords, 'sslcert', mode);
  const stated = Object.entries({
    ca,
    cert,
    key: cert && readPem(keywords, 'sslkey', mode),
    passphrase: cert && keywords.get('sslpassword'),
    minVersion: readVersion(keywords, 'ssl_min_protocol_version'),
    maxVersion: readVersion(keywords, 'ssl_max_protocol_version'),
    servername: serverName,
  }).filter(([, value]) => value);
  if (isOptional(mode) && stated.length === 0) return { ssl: 'prefer', isTlsOptional: true };
  return {
    ssl: {
      ...Object.fromEntries(stated),
      rejectUnauthorized: Boolean(ca) || mode.startsWith('verify-'),
      // Anyone can get a public authority's certificate, so only sslrootcert may skip the host name check.
      ...(ca && mode !== 'verify-full' && { checkServerIdentity: () => undefined }),
    },
    isTlsOptional: isOptional(mode),
  };
}
