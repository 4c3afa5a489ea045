import type { Sql } from '../../../platform/db.ts';
import { canonicalAddress, tryAssetValue } from '../../assets/values.ts';
import { loadClosedHosts } from '../../scope/closed-hosts.ts';
import type { Tie } from '../../scope/ties.ts';

/** Gives a name's addresses. No port scanner is left to resolve a name itself. */
export type Resolve = (name: string) => Promise<string[]>;

const LOOK_UPS_AT_ONCE = 16;
/** A longer list is not looked up again for each of a scan's thousands of tasks. */
const FEW_NAMES = 50;
const REMEMBERED_MS = 5 * 60_000;

const recent = new Map<string, { at: number; addresses: string[] }>();

async function addressesOf(name: string, resolve: Resolve, mayRemember: boolean): Promise<string[]> {
  const known = mayRemember && recent.get(name);
  if (known) return known.addresses;
  // A link-local address may come with its zone.
  const addresses = (await resolve(name)).map((address) => canonicalAddress(address.replace(/%.*/, '')));
  if (mayRemember) recent.set(name, { at: performance.now(), addresses });
  return addresses;
}

export async function lookUp(hosts: string[], resolve: Resolve): Promise<Tie[]> {
  for (const [name, { at }] of recent) if (performance.now() - at > REMEMBERED_MS) recent.delete(name);
  const names = hosts.filter((host) => tryAssetValue(host)?.kind === 'domain');
  const waiting = names.values();
  const ties: Tie[] = [];
  async function work(): Promise<void> {
    for (const name of waiting)
      for (const address of await addressesOf(name, resolve, names.length > FEW_NAMES))
        ties.push({ name, address });
  }
  await Promise.all(Array.from({ length: LOOK_UPS_AT_ONCE }, work));
  return ties;
}

/** The present addresses of the excluded names, and of the hosts of excluded sites. */
export async function lookUpExcluded(sql: Sql, pentestId: number, resolve: Resolve): Promise<Tie[]> {
  return lookUp((await loadClosedHosts(sql, pentestId)).hosts, resolve);
}
