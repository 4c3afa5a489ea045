import { getPublicSuffix } from 'tldts';
import { isSafeAddress } from './addresses.ts';
import type { BlocklistKind } from './kinds.ts';

/** The most that PAN-OS takes. A shortened entry would block more than its indicator names. */
const MAX_ENTRY_LENGTH = 255;

/** Two labels or more. The last begins with a letter, so that no device reads the name as an address. */
const NAME = /^(?:[a-z\d_-]+\.)+[a-z][a-z\d-]*$/;
/** Every network has its own names under these. */
const LOCAL_NAME = /\.(?:arpa|internal|local|localdomain|localhost)$/;
/** The private section has the hosts that many customers share, such as github.io. */
const SUFFIX_RULES = { allowPrivateDomains: true, extractHostname: false, detectIp: false };

const IPV4 = /^\d+\.\d+\.\d+\.\d+$/;
/**
 * `*` and `^` are wildcards to a device, and `#` begins a comment. A fragment cannot be dropped either:
 * on a site that routes by it, the rest of the URL is the whole site.
 */
const WEB_URL = /^(?:https?:\/\/)?((\[[\da-f:]+\]|[\w.-]+)(?::\d+)?\/[\w\-.~!$&'()+,;=:@/?%[\]]*)$/;

function isSafeName(name: string): boolean {
  return NAME.test(name) && !LOCAL_NAME.test(name) && getPublicSuffix(name, SUFFIX_RULES) !== name;
}

function isSafeHost(host: string): boolean {
  if (host.startsWith('[')) return isSafeAddress(host.slice(1, -1));
  return IPV4.test(host) ? isSafeAddress(host) : isSafeName(host);
}

const ENTRIES: Record<BlocklistKind, (text: string) => string | undefined> = {
  ip: (text) => (isSafeAddress(text) ? text : undefined),
  domain: (text) => (isSafeName(text) ? text : undefined),
  url(text) {
    // PAN-OS refuses an entry with a scheme.
    const [, entry, host] = WEB_URL.exec(text) ?? [];
    return host && isSafeHost(host) ? entry : undefined;
  },
  sha256: (text) => text,
};

/** A canonical value as devices read it. Undefined if it could cut a network off, or block more than it names. */
export function entryOf(kind: BlocklistKind, text: string): string | undefined {
  const entry = ENTRIES[kind](text);
  return entry && entry.length <= MAX_ENTRY_LENGTH ? entry : undefined;
}
