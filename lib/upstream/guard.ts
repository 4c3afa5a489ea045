import ipaddr from 'ipaddr.js';
import { toUrl } from '../formats/text/url.ts';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const blocks = (...texts: string[]): [Address, number][] => texts.map((text) => ipaddr.parseCIDR(text));

const LINK_LOCAL = blocks('169.254.0.0/16', 'fe80::/10');
/** Those that are not link-local: Alibaba, Oracle and Azure, and AWS, Google and Oracle over IPv6. */
const METADATA = blocks(
  '100.100.100.200/32',
  '192.0.0.192/32',
  '168.63.129.16/32',
  'fd00:ec2::/32',
  'fd20:ce::254/128',
  'fd00:c1::a9fe:a9fe/128',
);
const METADATA_NAME =
  /^(metadata|metadata\.goog|metadata\.google\.internal|instance-data(\..+\.internal)?)\.*$/;
/** Mapped, compatible, translated and NAT64 addresses end in an IPv4 address. */
const ENDS_IN_IPV4 = blocks('::ffff:0:0/96', '::/96', '::ffff:0:0:0/96', '64:ff9b::/96', '64:ff9b:1::/48');
const SIX_TO_FOUR = blocks('2002::/16');

function isIn(address: Address, list: [Address, number][]): boolean {
  return list.some(([base, bits]) => base.kind() === address.kind() && address.match(base, bits));
}

function unwrapped(address: Address): Address {
  const bytes = address.toByteArray();
  if (isIn(address, ENDS_IN_IPV4)) return ipaddr.fromByteArray(bytes.slice(12));
  return isIn(address, SIX_TO_FOUR) ? ipaddr.fromByteArray(bytes.slice(2, 6)) : address;
}

/** Why a URL or an IP address may not be contacted, if so. Loopback and private addresses may. */
export function whyRefused(target: string | URL): string | undefined {
  let host = String(target).replace(/%[^%/]*$/, '');
  if (!ipaddr.isValid(host)) {
    const url = toUrl(String(target));
    if (!url || !/^https?:$/.test(url.protocol)) return 'only http and https URLs can be read';
    host = url.hostname.replace(/^\[|\]$/g, '');
  }
  const address = ipaddr.isValid(host) ? unwrapped(ipaddr.parse(host)) : undefined;
  if (address && isIn(address, LINK_LOCAL)) return `${host} is a link-local address`;
  const isMetadata = address ? isIn(address, METADATA) : METADATA_NAME.test(host);
  return isMetadata ? `${host} is a cloud's metadata service` : undefined;
}
