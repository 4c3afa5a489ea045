import ipaddr from 'ipaddr.js';
import type { ClientDetails } from './details.ts';

/** Enough for a domain with many hyphens, and it keeps the search linear. */
const MAX_NAME_PIECES = 12;
const BEFORE_VERSION =
  /(?:\b(?:v|ver\.?|versions?|release|build|firmware|section|oracle|weblogic|websphere|big-ip)|§)[\s:=*`]*$/i;

/** Without Markdown's escapes, and with "[.]" as a dot. */
export function plain(text: string): string {
  return text
    .replace(/\[\.\]|%(?:25)?2e/gi, '.')
    .replaceAll('\\', '')
    .toLowerCase();
}

function asAscii(name: string): string {
  if (!/\P{ASCII}/u.test(name) || name.length > 253 || !URL.canParse(`http://${name}`)) return name;
  return new URL(`http://${name}`).hostname;
}

/** Whether a word is one of the client's hosts, lies below one or holds one, as "example.com.pem" does. */
export function holdsHost(word: string, { hosts }: ClientDetails): boolean {
  const name = asAscii(plain(word));
  if (hosts.has(name)) return true;
  const parts = name.split(/([._-])/);
  for (let first = 0; first < parts.length; first += 2) {
    let span = '';
    for (let last = first; last < Math.min(parts.length, first + 2 * MAX_NAME_PIECES); last += 2) {
      span += (last > first ? parts[last - 1] : '') + (parts[last] ?? '');
      // A host called "web" must not match "web-based".
      if (hosts.has(span) && /[.\d]/.test(span)) return true;
    }
  }
  return false;
}

export function isIpv4(word: string): boolean {
  const octets = plain(word).split('.');
  return octets.length === 4 && octets.every((octet) => /^\d{1,3}$/.test(octet) && Number(octet) < 256);
}

/** Requires a digit, so that code such as "Face::add" is not taken for an address. */
export function isIpv6(word: string): boolean {
  return /\d/.test(word) && ipaddr.IPv6.isValid(word);
}

export function followsVersionWord(before: string): boolean {
  return BEFORE_VERSION.test(before);
}

/** Whether four numbers are a version, given the text before them. */
export function isVersion(numbers: string, before: string, { hosts, versions }: ClientDetails): boolean {
  return !hosts.has(plain(numbers)) && (versions.has(numbers) || followsVersionWord(before));
}
