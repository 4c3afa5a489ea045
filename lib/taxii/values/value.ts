import { toUrl } from '../../formats/text/url.ts';
import { blockText, readBlock } from './addresses.ts';

/** `ip` is an address or a CIDR block. `sha256` is a file's SHA-256, and `hash` is any other hash. */
export type ValueKind = 'ip' | 'domain' | 'url' | 'email' | 'sha256' | 'hash';

/** Something that threat intelligence names, in its canonical spelling. */
export interface Value {
  kind: ValueKind;
  text: string;
}

const DISGUISES: [RegExp, string][] = [
  [/\p{Cf}/gu, ''],
  [/ ?[[({] ?(?:\.|dot) ?[\])}] ?|\\\./gi, '.'],
  [/ ?[[({] ?(?:@|at) ?[\])}] ?/gi, '@'],
  [/\[(:\/\/|:|\/)\]/g, '$1'],
  [/^\[?h(?:xx|\*\*|tx|xt|\[tt\]|tt)p\[?(s?)\]?(?=:\/\/)/i, 'http$1'],
  [/^fxp(?=s?:\/\/)/i, 'ftp'],
];

const NAME = /^(?:\*\.)?(?:[a-z\d_-]{1,63}\.)*(?!\d+$)[a-z\d_-]{1,63}$/;
const MAX_NAME_LENGTH = 253;
const SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;
/** A path, a Windows share or an e-mail address. Read as a URL, each would name a site that nobody accused. */
const NO_HOST = /^(?:\/(?!\/)|\\|[^/?#@]*@[^/]*$)/;
/** The lengths of MD5, SHA-1, SHA-224, SHA-256, TLSH, SHA-384 and SHA-512 in hexadecimal. */
const HASH_LENGTHS = [32, 40, 56, 64, 70, 96, 128];
const SSDEEP = /^\d+:[a-z\d+/]{3,}:[a-z\d+/]+$/i;

/** Undoes what analysts do to a value so that nobody can click it, as in `hxxp://example[.]com`. */
export function refang(text: string): string {
  if (/^[\w.:/@-]*$/.test(text) && !/^(h\w\wp|fxp)s?:/i.test(text)) return text;
  return DISGUISES.reduce((plain, [disguise, meant]) => plain.replace(disguise, meant), text.trim()).trim();
}

function canonicalName(text: string): string | undefined {
  const isInternational = /[^ -~]/.test(text) && !/[\s/\\?#@:]/.test(text);
  const ascii = isInternational ? (toUrl(`http://${text}`)?.hostname ?? '') : text.toLowerCase();
  const name = ascii.endsWith('.') ? ascii.slice(0, -1) : ascii;
  return name.length <= MAX_NAME_LENGTH && NAME.test(name) ? name : undefined;
}

/** An address, a block or a name. */
export function readHost(text: string): Value | undefined {
  const block = readBlock(text);
  if (block) return { kind: 'ip', text: blockText(block) };
  const name = canonicalName(text);
  return name ? { kind: 'domain', text: name } : undefined;
}

/** A URL without a scheme stays without one. The user is dropped, since it only disguises the host. */
export function readUrl(text: string): Value | undefined {
  const hasScheme = SCHEME.test(text);
  if (!hasScheme && NO_HOST.test(text)) return undefined;
  const url = toUrl(hasScheme ? text : `http://${text}`);
  const host = url && readHost(url.hostname)?.text;
  if (!url || !host) return undefined;
  const place = `${host.includes(':') ? `[${host}]` : host}${url.port && `:${url.port}`}`;
  const rest = `${url.pathname || '/'}${url.search}${url.hash}`;
  return { kind: 'url', text: `${hasScheme ? `${url.protocol}//` : ''}${place}${rest}` };
}

export function readEmail(text: string): Value | undefined {
  const bare = /<([^<>]*)>$/.exec(text)?.[1] ?? text.replace(/^mailto:/i, '');
  const [, user, domain = ''] = /^([^\s\p{Cc}\p{Cs}@:/]+)@([^@]+)$/u.exec(bare) ?? [];
  const name = user && canonicalName(domain);
  return name ? { kind: 'email', text: `${user.toLowerCase()}@${name}` } : undefined;
}

export function readHash(text: string): Value | undefined {
  // TLSH is written with or without its version.
  const hex = /^(?:t1(?=.{70}$))?([\da-f]+)$/i.exec(text)?.[1];
  if (hex && HASH_LENGTHS.includes(hex.length))
    return { kind: hex.length === 64 ? 'sha256' : 'hash', text: hex.toLowerCase() };
  return SSDEEP.test(text) ? { kind: 'hash', text } : undefined;
}

/** Reads what a person typed or pasted, defanged or not. A port after a host is dropped. */
export function readValue(typed: string): Value | undefined {
  const text = refang(typed);
  if (SCHEME.test(text)) return readUrl(text);
  const value = readHash(text) ?? readHost(text) ?? readEmail(text);
  if (value) return value;
  const [, host] = /^(\[[^\]]+\]|[^:/]+):\d{1,5}$/.exec(text) ?? [];
  if (host) return readHost(host);
  const isMistypedBlock = /^[\d.]+\/\d{1,3}$/.test(text);
  return /^[^\s/?#.]+\.[^\s/?#]+[/?#]/.test(text) && !isMistypedBlock ? readUrl(text) : undefined;
}

export function withoutScheme(url: string): string {
  return url.replace(SCHEME, '');
}
