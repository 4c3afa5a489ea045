import type { Sql } from '../../../platform/db.ts';
import { loadExcludedHosts } from '../../scope/excluded-hosts.ts';
import { type KeptOut, keptOutBy } from '../../scope/kept-out.ts';
import type { NameAddress } from '../../scope/name-addresses.ts';
import { canonicalAddress, tryAssetValue } from '../../values/asset-value.ts';

/** A name's addresses, or undefined on a timeout. Port scanners are given addresses, never names. */
export type Resolve = (name: string) => Promise<string[] | undefined>;

const LOOK_UPS_AT_ONCE = 16;
/** With more names than this, results are cached, as a scan can have thousands of tasks. */
const FEW_NAMES = 50;
const REMEMBERED_MS = 60 * 60_000;
/** How long a request waits for look-ups. A task waits for all of them. */
const REQUEST_DEADLINE_MS = 5000;

const recent = new Map<string, { at: number; addresses: string[] }>();

async function addressesOf(name: string, resolve: Resolve, mayRemember: boolean): Promise<string[]> {
  const known = mayRemember && recent.get(name);
  if (known) return known.addresses;
  // A link-local address may come with its zone.
  const addresses = (await resolve(name))?.map((address) => canonicalAddress(address.replace(/%.*/, '')));
  if (mayRemember && addresses) recent.set(name, { at: performance.now(), addresses });
  return addresses ?? [];
}

export async function lookUp(hosts: string[], resolve: Resolve): Promise<NameAddress[]> {
  for (const [name, { at }] of recent) if (performance.now() - at > REMEMBERED_MS) recent.delete(name);
  const names = hosts.filter((host) => tryAssetValue(host)?.kind === 'domain');
  const waiting = names.values();
  const pairs: NameAddress[] = [];
  async function work(): Promise<void> {
    for (const name of waiting)
      for (const address of await addressesOf(name, resolve, names.length > FEW_NAMES))
        pairs.push({ name, address });
  }
  await Promise.all(Array.from({ length: LOOK_UPS_AT_ONCE }, work));
  return pairs;
}

/** Like `loadKeptOut`, but also looks up the excluded names and the hosts of excluded sites. */
export async function lookUpKeptOut(sql: Sql, pentestId: number, resolve: Resolve): Promise<KeptOut> {
  const closed = await loadExcludedHosts(sql, pentestId);
  return keptOutBy(sql, pentestId, closed, await lookUp(closed.hosts, resolve));
}

export interface DeadlineResolver {
  resolve: Resolve;
  /** A warning, if any look-up timed out. */
  notes(): string[];
}

/** A resolver for use in a request, which returns no addresses after its deadline. */
export function withDeadline(resolve: Resolve): DeadlineResolver {
  const deadline = AbortSignal.timeout(REQUEST_DEADLINE_MS);
  const timeUp = new Promise<undefined>((done) => deadline.addEventListener('abort', () => done(undefined)));
  let missed = 0;
  return {
    async resolve(name) {
      const addresses = deadline.aborted ? undefined : await Promise.race([resolve(name), timeUp]);
      if (!addresses) missed++;
      return addresses;
    },
    notes: () =>
      missed > 0 ? [`Names whose look-up timed out, so only their known addresses count: ${missed}`] : [],
  };
}
