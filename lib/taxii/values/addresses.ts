import ipaddr from 'ipaddr.js';

/** An address is a block whose prefix is its whole length. */
export interface Block {
  bytes: number[];
  prefix: number;
}

const BLOCK = /^(?:([\d.]+|[\da-f:.]+)|\[([\da-f:.]+)\])(?:\/(\d{1,3}))?$/i;
const MAPPED_PREFIX = 96;

/** Feeds pad octets with zeros to make them sort, so `010` is ten and not octal. */
function ipv4Bytes(text: string): number[] | undefined {
  const bytes = /^\d{1,3}(\.\d{1,3}){3}$/.test(text) ? text.split('.').map(Number) : undefined;
  return bytes?.every((byte) => byte <= 255) ? bytes : undefined;
}

/** The block with this prefix that holds another. */
export function widened({ bytes }: Pick<Block, 'bytes'>, prefix: number): Block {
  const kept = (at: number): number => Math.min(8, Math.max(0, prefix - 8 * at));
  return { bytes: bytes.map((byte, at) => byte & (0xff00 >> kept(at))), prefix };
}

/** Reads an address or a CIDR block. An IPv4-mapped address is the IPv4 address. */
export function readBlock(text: string): Block | undefined {
  const [, bare, bracketed, length] = BLOCK.exec(text) ?? [];
  const base = bare ?? bracketed ?? '';
  const ipv6 = base.includes(':') && ipaddr.IPv6.isValid(base) ? ipaddr.IPv6.parse(base) : undefined;
  const bytes = ipv6?.toByteArray() ?? ipv4Bytes(base);
  if (!bytes) return undefined;
  const prefix = length === undefined ? bytes.length * 8 : Number(length);
  if (prefix > bytes.length * 8) return undefined;
  return ipv6?.isIPv4MappedAddress() && prefix >= MAPPED_PREFIX
    ? widened({ bytes: bytes.slice(-4) }, prefix - MAPPED_PREFIX)
    : widened({ bytes }, prefix);
}

/** Dotted decimal or RFC 5952, with the prefix unless it is one address. */
export function blockText({ bytes, prefix }: Block): string {
  const base = bytes.length === 4 ? bytes.join('.') : new ipaddr.IPv6(bytes).toRFC5952String();
  return prefix === bytes.length * 8 ? base : `${base}/${prefix}`;
}
