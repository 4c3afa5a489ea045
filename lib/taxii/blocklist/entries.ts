import { getPublicSuffix } from 'tldts';
import { isSafeAddress } from './addresses.ts';
import type { BlocklistKind } from './kinds.ts';

/** The most that PAN-OS takes. A shortened entry would block more than its indicator names. */
const MAX_ENTRY_LENGTH = 255;

/** Two labels or more. The last begins with a letter, so that no device reads the name as an address. */
const NAME = /^(?:[a-z\d_-]+\.)+[a-z][a-z\d-]*$/;
/** Every network has its own names under these. */
const LOCAL_NAME = /\.(?:arpa|internal|local|localdomain|localhost)$/;
const REGISTRY_SUFFIXES = { allowPrivateDomains: false, extractHostname: false, detectIp: false };
/** The private section has the hosts that many customers share, such as github.io. */
const ALL_SUFFIXES = { ...REGISTRY_SUFFIXES, allowPrivateDomains: true };

const IPV4 = /^\d+\.\d+\.\d+\.\d+$/;
/**
 * `*` and `^` are wildcards to a device, and `#` begins a comment. A fragment cannot be dropped either:
 * on a site that routes by it, the rest of the URL is the whole site.
 */
const WEB_URL = /^(?:https?:\/\/)?((\[[\da-f:]+\]|[\w.-]+)(?::\d+)?\/([\w\-.~!$&'()+,;=:@/?%[\]]*))$/;

function isSafeName(name: string, suffixes = ALL_SUFFIXES): boolean {
  return NAME.test(name) && !LOCAL_NAME.test(name) && getPublicSuffix(name, suffixes) !== name;
}

function isSafeHost(host: string, path: string): boolean {
  if (host.startsWith('[')) return isSafeAddress(host.slice(1, -1));
  if (IPV4.test(host)) return isSafeAddress(host);
  // A path on a shared host, as in s3.amazonaws.com/bucket/a.exe, is one customer's.
  return isSafeName(host, /^[^/?]/.test(path) ? REGISTRY_SUFFIXES : ALL_SUFFIXES);
}

const ENTRIES: Record<BlocklistKind, (text: string) => string | undefined> = {
  ip: (text) => (isSafeAddress(text) ? text : undefined),
  domain: (text) => (isSafeName(text) ? text : undefined),
  url(text) {
    // PAN-OS refuses an entry with a scheme.
    const [, entry, host, path = ''] = WEB_URL.exec(text) ?? [];
    return host && isSafeHost(host, path) ? entry : undefined;
  },
  sha256: (text) => text,
};

/** A canonical value as devices read it. Undefined if it could cut a network off, or block more than it names. */
export function entryOf(kind: BlocklistKind, text: string): string | undefined {
  const entry = ENTRIES[kind](text);
  return entry && entry.length <= MAX_ENTRY_LENGTH ? entry : undefined;
}
