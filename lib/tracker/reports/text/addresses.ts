import ipaddr from 'ipaddr.js';
import type { Span } from './span.ts';
import { DOT, ENCODED, plain } from './spelling.ts';

export interface WrittenAddress extends Span {
  /** Of a range, its first. */
  address: string;
}

/** As in 192.0.2.1-20 and 192.0.2.x. In 192.0.2.1-192.0.2.9 the hyphen is between two addresses. */
const OCTETS = String.raw`(?:\d{1,3}(?:-\d{1,3}(?!\d|(?:${DOT}\d{1,3}){3}))?|x{1,3}(?![a-z])|\\?\*)`;
const IPV4 = new RegExp(
  String.raw`(?:(?<!\d\.?)|(?<=${ENCODED}))\d{1,3}${DOT}\d{1,3}(?:${DOT}${OCTETS}){2}(?!\d|\.\d)`,
  'gi',
);
const IPV6 =
  /(?<![a-z\d])[\da-f]{0,4}(?::[\da-f]{0,4}){1,7}:(?:\d{1,3}(?:\.\d{1,3}){3}|[\da-f]{1,4}|(?<=::))(?![a-z\d]|(?::[\da-f]{2}){2})/gi;
const BEFORE_VERSION =
  /(?:\b(?:v|ver\.?|versions?|release|build|firmware|section|oracle|weblogic|websphere|big-ip)|§)[\s:=*`]*$/i;

export function followsVersionWord(before: string): boolean {
  return BEFORE_VERSION.test(before);
}

function ipv4Of(written: string): string | undefined {
  const octets = plain(written)
    .split('.')
    .map((octet) => Number.parseInt(octet, 10) || 0);
  return octets.every((octet) => octet < 256) ? octets.join('.') : undefined;
}

/** Requires a digit, so that code such as "Face::add" is not taken for an address. */
function ipv6Of(written: string): string | undefined {
  return /\d/.test(written) && ipaddr.IPv6.isValid(written) ? written : undefined;
}

/** Whatever is spelled like an address or a range, versions too. */
export function findAddresses(text: string): WrittenAddress[] {
  const find = (pattern: RegExp, read: typeof ipv4Of): WrittenAddress[] =>
    [...text.matchAll(pattern)].flatMap(({ 0: written, index: start }) => {
      const address = read(written);
      return address ? { start, end: start + written.length, address } : [];
    });
  return [...find(IPV4, ipv4Of), ...find(IPV6, ipv6Of)];
}
