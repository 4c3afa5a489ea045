import { batchesOf } from '../../../core/grouping.ts';
import { hiddenFromPlanner } from '../../../db/planner.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import type { Caller } from '../../operations/caller.ts';
import type { Pentest } from '../../operations/pentest.ts';
import { visiblePentests } from '../../operations/visibility.ts';
import { AddressSet } from '../../values/address-set.ts';
import { addressNumber } from '../../values/addresses.ts';
import type { AssetValue } from '../../values/asset-value.ts';
import { clientKey } from '../text/client-names.ts';
import { isPublicSite } from '../text/public-sites.ts';
import { domainOf, reachOf } from './own-hosts.ts';

export type Other = Pick<Pentest, 'id' | 'code' | 'client' | 'retest_of'>;

/** How a host belongs to another engagement. */
export interface Claim {
  other: Other;
  /** It is in scope there, and not merely on record. */
  isInScope: boolean;
}

/** Of one statement, which reads all that these engagements hold. */
const BATCH_ENGAGEMENTS = 10;
const BATCH_HOSTS = 25_000;

/** Reserved for examples, so their names belong to no one client. */
const EXAMPLE_DOMAIN = /^example\.(?:com|net|org)$/;

/** The engagements that the caller may see, without those of this client and those that retests link to this one. */
export async function otherEngagements(sql: Sql, caller: Caller, pentest: Pentest): Promise<Other[]> {
  const all = await sql<Other[]>`
    select id, code, client, retest_of from tracker_pentests where id in ${visiblePentests(sql, caller)} order by id`;
  // An original is older than its retests, so its own first original is known by then.
  const firstOf = new Map<number, number>();
  for (const { id, retest_of } of all) firstOf.set(id, firstOf.get(retest_of ?? id) ?? id);
  const keyOf = ({ client }: Other): string => clientKey(client ?? '');
  const isRelated = ({ id }: Other): boolean => firstOf.get(id) === firstOf.get(pentest.id);
  const ownKeys = new Set(all.filter(isRelated).map(keyOf).filter(Boolean));
  return all.filter((other) => !isRelated(other) && !ownKeys.has(keyOf(other)));
}

/** `is true` keeps the list a hashed look-up, where a join might compare each row with each host. */
function isAmong(sql: Sql, column: Fragment, hosts: string[]): Fragment {
  return sql`(${column} in (select unnest(${hiddenFromPlanner(sql, sql`${hosts}::text[]`)}) collate "C")) is true`;
}

function parentsOf(name: string): string[] {
  const labels = name.split('.');
  return labels.slice(0, -1).map((_, at) => labels.slice(at).join('.'));
}

interface Recorded {
  host: string;
  pentest_id: number;
  included: boolean;
}

function readRecorded(sql: Sql, pentestIds: number[], hosts: string[]): Promise<Recorded[]> {
  const theirs = sql`pentest_id = any(${pentestIds}::bigint[])`;
  return sql<Recorded[]>`
    select distinct on (host) host, pentest_id, included from (
      select host, pentest_id, effective_scope = 'in_scope' as included from tracker_assets where ${theirs} and ${isAmong(sql, sql`host`, hosts)}
      union all select value, pentest_id, false from tracker_aliases where ${theirs} and ${isAmong(sql, sql`value`, hosts)}
      union all select host, pentest_id, false from tracker_occurrences where ${theirs} and ${isAmong(sql, sql`host`, hosts)}
      union all select host, pentest_id, false from (
        select tracker_place_host(affected_asset) collate "C" as host, pentest_id from tracker_findings where ${theirs}) f
      where ${isAmong(sql, sql`host`, hosts)}) named
    order by host, included desc, pentest_id`;
}

/** Looks the hosts up in these engagements: their assets, aliases and findings, and the names and ranges in scope. */
export async function loadClaims(
  sql: Sql,
  others: Other[],
  hosts: string[],
  ownDomains: Set<string>,
): Promise<(host: AssetValue) => Claim | undefined> {
  const byId = new Map(others.map((other) => [other.id, other]));
  const theirs = sql`pentest_id = any(${[...byId.keys()]}::bigint[])`;
  const names = await sql<{ host: string; pentest_id: number }[]>`
    select host, min(pentest_id) as pentest_id from tracker_assets
    where ${theirs} and scope = 'in_scope' and host is not null and address is null group by host order by host`;
  const ranges = await sql<{ cidr: string; pentest_id: number }[]>`
    select cidr, pentest_id from tracker_ip_ranges where ${theirs} and scope = 'in_scope' order by id`;

  const claimOf = (id: number, isInScope: boolean): Claim => ({ other: byId.get(id) as Other, isInScope });
  const exact = new Map<string, Claim>();
  for (const ids of batchesOf(byId.keys(), BATCH_ENGAGEMENTS))
    for (const some of batchesOf(hosts, BATCH_HOSTS))
      for (const { host, pentest_id, included } of await readRecorded(sql, ids, some))
        if (!exact.has(host) || (included && !exact.get(host)?.isInScope))
          exact.set(host, claimOf(pentest_id, included));
  const above = new Map<string, Claim>();
  for (const { host, pentest_id } of names) {
    const [name, domain] = [host.replace(/^\*\./, ''), domainOf(host) ?? ''];
    const isShared = ownDomains.has(domain) || EXAMPLE_DOMAIN.test(domain) || isPublicSite(domain);
    if (!isShared) above.set(domain, claimOf(pentest_id, true));
    else if (name !== domain) above.set(name, claimOf(pentest_id, true));
  }
  const inRanges = ownersOfRanges(ranges);

  return (host) => {
    const found = exact.get(host.value);
    if (host.address === null) {
      // Most crawls meet these sites.
      if (isPublicSite(domainOf(host.value) ?? '') && !found?.isInScope) return undefined;
      return (
        parentsOf(host.value)
          .map((name) => above.get(name))
          .find(Boolean) ?? found
      );
    }
    const id = reachOf(host) === 'public' && !found?.isInScope && inRanges(addressNumber(host.address));
    return id ? claimOf(id, true) : found;
  };
}

/** Halves the ranges until one is left, so that a look-up stays quick however many there are. */
function ownersOfRanges(
  ranges: { cidr: string; pentest_id: number }[],
): (address: bigint) => number | undefined {
  const all = AddressSet.parse(ranges.map(({ cidr }) => cidr));
  let halves: ReturnType<typeof ownersOfRanges>[] | undefined;
  return (address) => {
    if (!all.has(address)) return undefined;
    if (ranges.length === 1) return ranges[0]?.pentest_id;
    const middle = ranges.length >>> 1;
    halves ??= [ranges.slice(0, middle), ranges.slice(middle)].map(ownersOfRanges);
    return halves[0]?.(address) ?? halves[1]?.(address);
  };
}
