import type { Settings } from '../../../config/settings.ts';
import { isExposed } from '../../../http/peer.ts';
import { AddressSet, EVERY_ADDRESS } from '../../values/address-set.ts';

/** Addresses that may not be scanned, whatever an engagement's scope says. */
export interface Ban {
  addresses: AddressSet;
  /** Follows the address in a message, such as "is denied by...". */
  reason: string;
}

const DENIED_BY_DEFAULT = {
  'a link-local': AddressSet.parse(['169.254.0.0/16', 'fe80::/10']),
  'a multicast': AddressSet.parse(['224.0.0.0/4', 'ff00::/8']),
  'the broadcast': AddressSet.parse(['255.255.255.255']),
  'an unspecified': AddressSet.parse(['0.0.0.0/8', '::']),
};
const LOOPBACK = { 'a loopback': AddressSet.parse(['127.0.0.0/8', '::1']) };

/** Only an entry that lies inside a default lifts it, so that allowing `0.0.0.0/0` lifts none. */
function afterLifting(denied: AddressSet, allow: string[]): AddressSet {
  return denied.subtract(
    AddressSet.parse(allow.filter((entry) => AddressSet.parse([entry]).subtract(denied).size === 0n)),
  );
}

export function operatorBans(settings: Settings): Ban[] {
  const { allow, deny } = settings.scan;
  const defaults = Object.entries({ ...DENIED_BY_DEFAULT, ...(isExposed(settings) && LOOPBACK) });
  return [
    { addresses: AddressSet.parse(deny ?? []), reason: "is denied by the server's scan.deny" },
    ...defaults.map(([kind, denied]) => ({
      addresses: afterLifting(denied, allow ?? []),
      reason: `is ${kind} address, which the server denies unless scan.allow names it`,
    })),
    {
      addresses: EVERY_ADDRESS.subtract(allow ? AddressSet.parse(allow) : EVERY_ADDRESS),
      reason: "is not in the server's scan.allow",
    },
  ];
}
