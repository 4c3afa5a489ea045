import ipaddr from 'ipaddr.js';
import { followsVersionWord } from '../../reports/text/addresses.ts';
import type { ClientDetails } from './details.ts';
import type { Surroundings } from './host-shapes.ts';

const NOBODYS_RANGES = ['loopback', 'unspecified', 'broadcast', 'multicast'];
/** Netmasks, the clouds' metadata service and public resolvers. */
const WELL_KNOWN = /^(?:255\..*|169\.254\.169\.254|8\.8\.8\.8|8\.8\.4\.4|1\.1\.1\.1|9\.9\.9\.9)$/;
const WHOLE_BLOCK =
  /^(?:10\.0\.0\.0\/8|172\.16\.0\.0\/12|(?:192\.168|169\.254)\.0\.0\/16|fe80::\/10|fc00::\/7)(?!\d)/i;
/** Global, local and translated addresses, but not the "100:101::" in a line of /etc/passwd. */
const IPV6_IN_USE = /^(?:[23f][\da-f]{3}|64:ff9b):/i;
/** Few addresses are made of such small numbers, apart from the private ones that begin with 10. */
const SMALL_NUMBERS = /^(?!10\.)1?\d\.1?\d\.[1-3]?\d\./;
const PRODUCT =
  /(?:\b[A-Z][\w.+-]* |\w[/_-]|[<>=] ?|\b(?:before|through|prior to|than|(?:upgrade|update)d? to|fixed in) )$/;
const ADDRESS_LEAD = /\b(?:hosts?|address(?:es)?|ips?|server|on|at|from|for|dns|gateway|target)[\s:=]+$/i;
const VERSION_TAIL = /^ (?:and|or) (?:earlier|later|prior|newer|older|above|below)\b/;

function isVersion({ before, written, after }: Surroundings, versions: Set<string>): boolean {
  if (
    /^(?:192\.168|172\.(?:1[6-9]|2\d|3[01]))\./.test(written) ||
    /^:\d/.test(after) ||
    before.endsWith('//')
  )
    return false;
  if (versions.has(written) || followsVersionWord(before) || VERSION_TAIL.test(after)) return true;
  return SMALL_NUMBERS.test(written) && PRODUCT.test(before) && !ADDRESS_LEAD.test(before);
}

/** Whether it could be a client's, and is not the same everywhere or a version. */
export function isTellingAddress(address: string, around: Surroundings, details: ClientDetails): boolean {
  const parsed = ipaddr.process(address);
  if (NOBODYS_RANGES.includes(parsed.range()) || WHOLE_BLOCK.test(around.written + around.after))
    return false;
  if (details.hosts.has(parsed.toString())) return true;
  if (parsed.kind() === 'ipv6') return IPV6_IN_USE.test(address);
  return !WELL_KNOWN.test(parsed.toString()) && !isVersion(around, details.versions);
}
