import ipaddr from 'ipaddr.js';
import type { Connection, Host } from '../platform/host.ts';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** Who is calling and how they reached us, trusting only the proxies that the operator named. */
export interface Peer {
  address: string;
  /** The public base URL, without a final slash. */
  baseUrl: string;
  /** The request carries forwarding headers, trusted or not. */
  proxied: boolean;
}

export type PeerOf = (request: Request, connection: Connection | undefined) => Peer;

const FORWARDING_HEADERS = [
  'X-Forwarded-For',
  'X-Forwarded-Proto',
  'X-Forwarded-Host',
  'X-Real-IP',
  'Forwarded',
  'Via',
];

function parseAddress(text: string): Address | undefined {
  const bare = text.trim().replace(/^\[(.*)\](:\d+)?$|^([\d.]+):\d+$/, '$1$3');
  return ipaddr.isValid(bare) ? ipaddr.process(bare) : undefined;
}

function parseRange(text: string): [Address, number] {
  if (text.includes('/')) return ipaddr.parseCIDR(text);
  const address = ipaddr.process(text);
  return [address, address.kind() === 'ipv4' ? 32 : 128];
}

/** True for `localhost`, names under it, and loopback addresses. */
export function isLoopback(host: string): boolean {
  return /(^|\.)localhost\.?$/i.test(host) || parseAddress(host)?.range() === 'loopback';
}

/** Whether the settings let people on other machines reach this server, directly or through a proxy. */
export function isExposed({ bind_address, domain, trusted_proxies }: Host['settings']): boolean {
  return !isLoopback(bind_address) || domain !== undefined || trusted_proxies.length > 0;
}

export function createPeerOf({ settings, logger }: Pick<Host, 'settings' | 'logger'>): PeerOf {
  const proxies = settings.trusted_proxies.map(parseRange);
  const isTrusted = (text: string): boolean => {
    const address = proxies.length > 0 ? parseAddress(text) : undefined;
    return proxies.some((range) => address?.kind() === range[0].kind() && address.match(range));
  };
  let warned = false;

  return (request, connection) => {
    let address = connection?.remoteAddress ?? 'unknown';
    let [, scheme, host] = /^(\w+):\/\/([^/]*)/.exec(request.url) ?? [];
    const proxied = FORWARDING_HEADERS.some((name) => request.headers.has(name));

    if (proxied && isTrusted(address)) {
      const listed = (name: string): string[] => request.headers.get(name)?.split(/\s*,\s*/) ?? [];
      // Each proxy appends its caller, so everything left of the last untrusted address may be forged.
      const hops = listed('X-Forwarded-For');
      address = parseAddress(hops.findLast((hop) => !isTrusted(hop)) ?? hops[0] ?? '')?.toString() ?? address;
      scheme =
        listed('X-Forwarded-Proto')[0]
          ?.toLowerCase()
          .match(/^https?$/)?.[0] ?? scheme;
      host = listed('X-Forwarded-Host').findLast((name) => /^[\w.:[\]-]+$/.test(name)) ?? host;
    } else if (proxied && !warned) {
      warned = true;
      logger.warn('ignoring forwarding headers from an address that is not in trusted_proxies', { address });
    }

    const site = settings.domain ?? host ?? '';
    const baseUrl = (site.includes('://') ? site : `${scheme}://${site}`).replace(/\/+$/, '');
    return { address: address.replace(/^::ffff:(?=\d+\.)/, ''), baseUrl, proxied };
  };
}
