import ipaddr from 'ipaddr.js';

const WIDEST_IPV4_PREFIX = 16;
const WIDEST_IPV6_PREFIX = 32;

/** IANA's special-purpose ranges and multicast. Those for documentation are absent: they cut nobody off. */
const SPECIAL_IPV4 = `
  0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.31.196.0/24
  192.52.193.0/24 192.88.99.0/24 192.168.0.0/16 192.175.48.0/24 198.18.0.0/15 224.0.0.0/4 240.0.0.0/4`
  .trim()
  .split(/\s+/)
  .map((block) => {
    const [address = '', prefix] = block.split('/');
    return { first: ipv4Number(address), prefix: Number(prefix) };
  });

/** Every other IPv6 address is private, special or unassigned. */
const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');
const SPECIAL_IPV6 = ['2001::/23', '2002::/16', '2620:4f:8000::/48'].map((block) =>
  ipaddr.IPv6.parseCIDR(block),
);

/** Several times faster than ipaddr.js, which would take most of a long list's time. */
function ipv4Number(address: string): number {
  let [number, octet] = [0, 0];
  for (let at = 0; at < address.length; at++) {
    if (address[at] === '.') {
      number = (number << 8) | octet;
      octet = 0;
    } else octet = octet * 10 + Number(address[at]);
  }
  return (number << 8) | octet;
}

// Two blocks overlap when they agree on the shorter of their prefixes.

function isPublicIpv4(address: string, prefix: number): boolean {
  const first = ipv4Number(address);
  return !SPECIAL_IPV4.some((range) => Math.clz32(first ^ range.first) >= Math.min(prefix, range.prefix));
}

function isPublicIpv6(address: string, prefix: number): boolean {
  const first = ipaddr.IPv6.parse(address);
  return (
    first.match(GLOBAL_IPV6) &&
    !SPECIAL_IPV6.some(([start, bits]) => first.match(start, Math.min(prefix, bits)))
  );
}

/** For an address or a CIDR block in its canonical spelling. */
export function isSafeAddress(text: string): boolean {
  const slash = text.indexOf('/');
  const address = slash < 0 ? text : text.slice(0, slash);
  const prefix = slash < 0 ? 128 : Number(text.slice(slash + 1));
  return address.includes(':')
    ? prefix >= WIDEST_IPV6_PREFIX && isPublicIpv6(address, prefix)
    : prefix >= WIDEST_IPV4_PREFIX && isPublicIpv4(address, prefix);
}
