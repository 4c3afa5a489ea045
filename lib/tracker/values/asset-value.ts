import ipaddr from 'ipaddr.js';
import { quote, Refusal } from '../../core/refusal.ts';
import { toUrl } from '../../formats/text/url.ts';
import type { assetKinds } from '../vocabularies.ts';

export type AssetKind = (typeof assetKinds)[number];

/** Keeps a value inside one index entry, whatever its characters. */
export const MAX_VALUE_BYTES = 2048;

/** An asset's value in canonical form, with the parts that scope is decided on. */
export interface AssetValue {
  kind: AssetKind;
  value: string;
  /** The name or address that it stands for; a mobile app has none. */
  host: string | null;
  /** The host, when that is an address. */
  address: string | null;
}

function invalid(text: string, problem: string): Refusal {
  return new Refusal('invalid', `${quote(text)} ${problem}`);
}

function canonicalIpv4(text: string, whole: string): string {
  const parts = text.split('.');
  if (parts.length !== 4 || !parts.every((part) => /^\d{1,3}$/.test(part)))
    throw invalid(whole, 'is not an IP address');
  if (parts.some((part) => /^0\d/.test(part))) {
    throw invalid(whole, 'is ambiguous: some tools read a leading zero as octal');
  }
  if (parts.some((part) => Number(part) > 255)) throw invalid(whole, 'is not an IP address');
  return text;
}

/** Dotted decimal or RFC 5952. An IPv4-mapped address is the IPv4 address, since it reaches that host. */
export function canonicalAddress(text: string): string {
  const bare = text.trim().replace(/^\[(.*)\]$/, '$1');
  if (!bare.includes(':')) return canonicalIpv4(bare, text);
  if (bare.includes('.')) canonicalIpv4(bare.slice(bare.lastIndexOf(':') + 1), text);
  const spelled = /^[\da-f:.]+$/i.test(bare) && toUrl(`http://[${bare}]`)?.hostname.slice(1, -1);
  if (!spelled) throw invalid(text, 'is not an IP address');
  const address = ipaddr.IPv6.parse(spelled);
  return address.isIPv4MappedAddress() ? address.toIPv4Address().toString() : spelled;
}

/** Such as `192.0.2-2.10-20`, `192.0.2.x` or `192.0.2.1O`. Excluded as a name, it would block nothing. */
function resemblesAddress(name: string): boolean {
  return /^[\d-]+(\.([\d-]+|x+))*$|^([\d-]+\.){3}[^.]+$|^[\d-]+\..+\.(?!xn--)([^.]*\d[^.]*|[^.])$/.test(name);
}

/** Lower-case ASCII without a final dot. `*.` may come first. */
export function canonicalName(text: string): string {
  const [, wildcard = '', typed = ''] = /^(\*\.)?(.*)$/s.exec(text.trim()) ?? [];
  const url = /[\s/\\?#@:%[\]]/.test(typed) ? undefined : toUrl(`http://${typed}`);
  const name = url?.hostname.replace(/\.$/, '') ?? '';
  const wellFormed = name.split('.').every((label) => /^[a-z0-9_]([a-z0-9_-]{0,61}[a-z0-9_])?$/.test(label));
  // A final number makes resolvers read the whole as an address: 127.1, 0x7f000001.
  if (!wellFormed || name.length > 253 || /(^|\.)\d+$/.test(name)) throw invalid(text, 'is not a host name');
  if (resemblesAddress(name)) throw invalid(text, 'looks like an address or a range, but is not one');
  return wildcard + name;
}

/** Tells an address from a name without parsing: a canonical name has a letter in its last label, and no colon. */
export function isIpAddress(host: string): boolean {
  return /^[\d.]+$|:/.test(host);
}

/** The asset value of a host that is already canonical, which saves parsing it again. */
export function canonicalHostValue(host: string): AssetValue {
  const address = isIpAddress(host) ? host : null;
  return { kind: address ? 'ip' : 'domain', value: host, host, address };
}

function looksLikeAddress(text: string): boolean {
  return /^[\d.]+$|^\[|:.*:/.test(text);
}

function parseHost(text: string): AssetValue & { host: string } {
  if (!looksLikeAddress(text.trim())) {
    const name = canonicalName(text);
    return { kind: 'domain', value: name, host: name, address: null };
  }
  const address = canonicalAddress(text);
  return { kind: 'ip', value: address, host: address, address };
}

/** A host name or an address. */
export function canonicalHost(text: string): string {
  return parseHost(text).host;
}

/** `192.0.2.1:443` or `[2001:db8::1]:443` */
export function hostWithPort(host: string, port: number | string): string {
  return `${host.includes(':') ? `[${host}]` : host}${port === '' ? '' : `:${port}`}`;
}

function parseUrl(kind: 'url' | 'api', text: string): AssetValue {
  // An API is often known by its host alone.
  const schemeless = kind === 'api' && !/^[^/?#]*:\/\//.test(text);
  const full = schemeless ? `https://${text}` : text;
  // The host is taken as typed: URL would silently turn 010.0.0.1 into 8.0.0.1.
  const typedHost = /^(?:https?|wss?):\/\/(\[[^\]]*\]|[^/\\?#:@]+)(?::\d*)?(?:[/?#]|$)/i.exec(full)?.[1];
  const url = toUrl(full);
  if (!typedHost || typedHost.includes('*') || !url) {
    throw invalid(text, 'is not a URL such as https://example.com/, without a username or password');
  }
  const { host, address } = parseHost(typedHost);
  const path = schemeless ? url.pathname.replace(/(?<!\/)\/+$/, '') : url.pathname;
  const rest = `${hostWithPort(host, url.port)}${path}${url.search}${url.hash}`;
  return { kind, value: schemeless ? rest : `${url.protocol}//${rest}`, host, address };
}

function parseAs(kind: AssetKind | undefined, text: string): AssetValue {
  if (kind === 'mobile') return { kind, value: text, host: null, address: null };
  if (kind === 'url' || kind === 'api') return parseUrl(kind, text);
  if (kind === undefined) return text.includes('://') ? parseUrl('url', text) : parseHost(text);
  return parseHost(kind === 'ip' ? canonicalAddress(text) : canonicalName(text));
}

/** Makes a value canonical, or refuses it. Without a kind it is read as a URL, an address or a name. */
export function parseAssetValue(text: string, kind?: AssetKind): AssetValue {
  const trimmed = text.trim();
  if (trimmed === '' || /[\p{Cc}\p{Surrogate}]/u.test(trimmed)) {
    throw invalid(text, 'is empty or holds a control character');
  }
  const parsed = parseAs(kind, trimmed);
  if (
    parsed.value.length * 3 > MAX_VALUE_BYTES &&
    new TextEncoder().encode(parsed.value).length > MAX_VALUE_BYTES
  ) {
    throw invalid(text, `is longer than ${MAX_VALUE_BYTES} bytes`);
  }
  return parsed;
}

/** The canonical value, or nothing where `parseAssetValue` refuses. */
export function tryAssetValue(text: string, kind?: AssetKind): AssetValue | undefined {
  try {
    return parseAssetValue(text, kind);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** The stored values that a text can mean, the likeliest first. With a kind there is at most one. */
export function possibleValues(text: string, stated?: AssetKind): string[] {
  const kinds = stated ? [stated] : (['mobile', undefined, 'api'] as const);
  return [...new Set(kinds.flatMap((kind) => tryAssetValue(text, kind)?.value ?? []))];
}

/** The host of a URL, a `host:port` or a location, if it is a valid one. */
export function hostOf(place: string): string | undefined {
  const host = /^(?:[a-z][\w+.-]*:\/\/)?(?:[^/?#@]*@)?(\[[^\]]*\]|[^/:?#]*)/i.exec(place)?.[1] ?? '';
  const isBareIpv6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(place);
  return tryAssetValue(isBareIpv6 ? place : host)?.value;
}
