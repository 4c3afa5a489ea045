import type { Settings } from '../../../config/settings.ts';
import { isExposed } from '../../../http/peer.ts';
import { AddressSet, EVERY_ADDRESS } from '../../values/address-set.ts';
import { parseRange } from '../../values/addresses.ts';

/** Addresses that may not be scanned, whatever an engagement's scope says. */
export interface Ban {
  addresses: AddressSet;
  /** Follows the address in a message, such as "is denied by...". */
  reason: string;
}

function setOf(ranges: string[]): AddressSet {
  return new AddressSet(ranges.map(parseRange));
}

const DENIED_BY_DEFAULT = {
  'a link-local': setOf(['169.254.0.0/16', 'fe80::/10']),
  'a multicast': setOf(['224.0.0.0/4', 'ff00::/8']),
  'the broadcast': setOf(['255.255.255.255']),
  'an unspecified': setOf(['0.0.0.0/8', '::']),
};
const LOOPBACK = { 'a loopback': setOf(['127.0.0.0/8', '::1']) };

/** Only an entry that lies inside a default lifts it, so that allowing `0.0.0.0/0` lifts none. */
function afterLifting(denied: AddressSet, allow: string[]): AddressSet {
  return denied.subtract(setOf(allow.filter((entry) => setOf([entry]).subtract(denied).size === 0n)));
}

export function operatorBans(settings: Settings): Ban[] {
  const { allow, deny } = settings.scan;
  const defaults = Object.entries({ ...DENIED_BY_DEFAULT, ...(isExposed(settings) && LOOPBACK) });
  return [
    { addresses: setOf(deny ?? []), reason: "is denied by the server's scan.deny" },
    ...defaults.map(([kind, denied]) => ({
      addresses: afterLifting(denied, allow ?? []),
      reason: `is ${kind} address, which the server denies unless scan.allow names it`,
    })),
    {
      addresses: EVERY_ADDRESS.subtract(allow ? setOf(allow) : EVERY_ADDRESS),
      reason: "is not in the server's scan.allow",
    },
  ];
}
