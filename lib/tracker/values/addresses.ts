import ipaddr from 'ipaddr.js';
import { quote, Refusal } from '../../core/refusal.ts';
import { canonicalAddress, tryAssetValue } from './asset-value.ts';

/** Both ends belong to it, and to the same family. */
export interface Interval {
  first: bigint;
  last: bigint;
}

/** Both families share one number line. IPv6 starts far above IPv4, so the two never touch. */
const IPV6_START = 1n << 128n;

/** `::ffff:0:0/96`. These are spellings of IPv4 addresses, and never count as IPv6 ones. */
export const MAPPED_BLOCK: Interval = {
  first: IPV6_START + 0xffff_0000_0000n,
  last: IPV6_START + 0xffff_ffff_ffffn,
};

function bitsOf(number: bigint): number {
  return number < IPV6_START ? 32 : 128;
}

/** The place of a well-formed address on the number line. */
export function addressNumber(address: string): bigint {
  // PostgreSQL prints `::a00:3` as `::10.0.0.3`, which ipaddr.js would take for a mapped address.
  if (/:.*\./.test(address)) return addressNumber(canonicalAddress(address));
  if (!address.includes(':')) {
    return BigInt(address.split('.').reduce((sum, octet) => sum * 256 + Number(octet), 0));
  }
  return IPV6_START + ipaddr.IPv6.parse(address).parts.reduce((sum, part) => (sum << 16n) + BigInt(part), 0n);
}

export function addressText(number: bigint): string {
  if (number < IPV6_START) return [24, 16, 8, 0].map((shift) => (Number(number) >>> shift) & 255).join('.');
  const groups = number.toString(16).slice(1).match(/.{4}/g) as string[];
  return new URL(`http://[${groups.join(':')}]`).hostname.slice(1, -1);
}

/** The fewest CIDR blocks that make up an interval, in order. */
export function* cidrsOf({ first, last }: Interval): Generator<string> {
  for (let start = first; start <= last; ) {
    let prefix = bitsOf(start);
    let size = 1n;
    for (; prefix > 0 && start % (2n * size) === 0n && start + 2n * size - 1n <= last; prefix--) size *= 2n;
    yield `${addressText(start)}/${prefix}`;
    start += size;
  }
}

/** A range's canonical form: a CIDR block where it is one, and otherwise `first-last`. */
export function rangeText(interval: Interval): string {
  const [block, another] = cidrsOf(interval);
  return block && !another ? block : `${addressText(interval.first)}-${addressText(interval.last)}`;
}

export function notARange(text: string, problem: string): Refusal {
  return new Refusal('invalid', `${quote(text)} is not a range: ${problem}`);
}

/** The prefix length of a netmask such as 255.255.255.0, or nothing if it is none. */
export function prefixOfMask(mask: string): number | undefined {
  const bits = tryAssetValue(mask, 'ip') && !mask.includes(':') ? addressNumber(mask).toString(2) : '';
  return bits.length === 32 && /^1+0*$/.test(bits) ? bits.lastIndexOf('1') + 1 : undefined;
}

function parseBlock(text: string, base: string, prefix: string): Interval {
  if (prefix.includes('.') && !base.includes(':')) {
    const length = prefixOfMask(prefix);
    if (!length) throw notARange(text, `${prefix} is not a netmask such as 255.255.255.0`);
    return parseBlock(text, base, String(length));
  }
  const typedBits = base.includes(':') ? 128 : 32;
  let number = addressNumber(canonicalAddress(base));
  if (!/^(0|[1-9]\d{0,2})$/.test(prefix) || Number(prefix) > typedBits) {
    throw notARange(text, `the prefix length must be from 0 to ${typedBits}`);
  }
  const hostBits = typedBits - Number(prefix);
  // An IPv4-mapped base with a prefix below 96 reaches beyond IPv4.
  if (hostBits > bitsOf(number)) number += MAPPED_BLOCK.first;
  const mask = (1n << BigInt(hostBits)) - 1n;
  return { first: number & ~mask, last: number | mask };
}

function parseSpan(text: string, from: string, to: string): Interval {
  const first = addressNumber(canonicalAddress(from));
  const last = addressNumber(canonicalAddress(/[.:]/.test(to) ? to : from.replace(/[^.:]*$/, () => to)));
  if (bitsOf(first) !== bitsOf(last)) throw notARange(text, 'it mixes IPv4 and IPv6');
  if (last < first) throw notARange(text, 'it ends before it starts');
  return { first, last };
}

/** Reads `192.0.2.0/24`, a netmask, `192.0.2.10-192.0.2.20`, `192.0.2.10-20` or one address. Host bits are dropped. */
export function parseRange(text: string): Interval {
  // Word processors turn a hyphen into an en dash.
  const [start = '', separator, end, ...more] = text.split(/([-–/])/).map((part) => part.trim());
  if (!/^[\da-f.:[\]]+$/i.test(start) || end === '' || more.length > 0) {
    throw notARange(text, 'write 192.0.2.0/24, 192.0.2.10-192.0.2.20 or 192.0.2.10-20');
  }
  return separator === '/' ? parseBlock(text, start, end ?? '') : parseSpan(text, start, end ?? start);
}

/** Whether text is meant as a range, and not as a name, a URL or one address. */
export function looksLikeRange(text: string): boolean {
  return /^(\d+\.[\d.]+\s*[-–/]\s*[\d.]+|\[?[\da-f]*:[\da-f]*:[\da-f:.]*\]?\s*[-–/][\s\da-f:.[\]]+)$/i.test(
    text.trim(),
  );
}
