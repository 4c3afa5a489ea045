import { createYielder } from '../../core/time-slices.ts';
import { plannerFence } from '../../db/planner.ts';
import type { Sql } from '../../platform/db.ts';
import { AddressSet } from '../values/address-set.ts';
import { type AssetValue, tryAssetValue } from '../values/asset-value.ts';
import { type Scope, scopeOf } from './decision.ts';
import { type ExcludedHosts, loadExcludedHosts } from './excluded-hosts.ts';
import { knownAddressesOf, type NameAddress, storeNameAddresses } from './name-addresses.ts';
import { portsOf } from './sites.ts';

/** What exclusions block besides the marked values themselves. A reason follows its value in a message. */
export interface KeptOut {
  addresses: AddressSet;
  /** By address. */
  reasons: Map<string, string>;
  /** The reason for any value, including a URL at such an address. */
  why(value: AssetValue): string | undefined;
  /** By name or address, the ports of excluded sites, each with its site. */
  ports: Map<string, Map<number, string>>;
  /** The names that are marked out of scope and have no known address. */
  unplaced: string[];
}

/** The `scope_turn` of each of these addresses that was put in scope by a request for it alone. */
async function scopeTurnsOf(sql: Sql, pentestId: number, pairs: NameAddress[]): Promise<Map<string, number>> {
  if (pairs.length === 0) return new Map();
  const addresses = [...new Set(pairs.map(({ address }) => address))];
  const rows = await sql<{ value: string; scope_turn: number }[]>`
    select value, scope_turn from unnest(${addresses}::text[]) as wanted (address), lateral (
      select value, scope, scope_turn from tracker_assets where pentest_id = ${pentestId} and value = wanted.address ${plannerFence(sql)}) a
    where scope = 'in_scope' and scope_turn is not null`;
  return new Map(rows.map(({ value, scope_turn }) => [value, scope_turn]));
}

function closedPorts({ wholeSites }: ExcludedHosts, pairs: NameAddress[]): KeptOut['ports'] {
  const ports: KeptOut['ports'] = new Map();
  const close = (host: string, sites: Iterable<[number, string]>): void =>
    void ports.set(host, new Map([...sites, ...(ports.get(host) ?? [])]));
  for (const site of wholeSites)
    close(
      site.host as string,
      portsOf(site).map((port) => [port, site.value]),
    );
  const own = new Map(ports);
  for (const { name, address } of pairs) if (own.has(name)) close(address, own.get(name) ?? []);
  return ports;
}

export async function loadKeptOut(sql: Sql, pentestId: number): Promise<KeptOut> {
  return keptOutBy(sql, pentestId, await loadExcludedHosts(sql, pentestId), []);
}

/** `lookedUp` holds fresh DNS results, which the engagement may not have stored. */
export async function keptOutBy(
  sql: Sql,
  pentestId: number,
  closed: ExcludedHosts,
  lookedUp: NameAddress[],
): Promise<KeptOut> {
  const pairs = [...(await knownAddressesOf(sql, pentestId, closed.hosts)), ...lookedUp];
  const ofNames = pairs.filter(({ name }) => closed.names.has(name));
  const turns = await scopeTurnsOf(sql, pentestId, ofNames);

  const reasons = new Map<string, string>();
  for (const { name, address } of ofNames) {
    if ((turns.get(address) ?? 0) <= (closed.names.get(name)?.turn ?? 0))
      reasons.set(address, `is an address of ${name}, which is out of scope`);
  }
  const aliasReasons = new Map(
    closed.aliases.map(({ value, aliasOf }) => [value, `is an alias of ${aliasOf}, which is out of scope`]),
  );
  for (const { kind, value } of closed.aliases)
    if (kind === 'ip') reasons.set(value, aliasReasons.get(value) as string);
  const aliases = scopeOf({
    assets: closed.aliases.map((alias) => ({ ...alias, scope: 'out_of_scope' })),
    ranges: [],
  });
  const placed = new Set(ofNames.map(({ name }) => name));

  return {
    addresses: AddressSet.parse([...reasons.keys()]),
    reasons,
    why(value) {
      const covering = aliases.explain(value).by ?? value.host ?? '';
      const reason = aliasReasons.get(covering) ?? reasons.get(covering);
      return reason && covering !== value.value
        ? `is covered by ${covering}, which ${reason.replace(', which', ' that')}`
        : reason;
    },
    ports: closedPorts(closed, pairs),
    unplaced: [...closed.names].flatMap(([name, { value, aliasOf }]) =>
      value === name && !aliasOf && !placed.has(name) ? name : [],
    ),
  };
}

/**
 * Call before changing or deleting records that may link an excluded name to an address, so that the address
 * stays blocked. `into` is a retest, which does not copy the observations.
 */
export async function preserveExcludedAddresses(
  sql: Sql,
  pentestId: number,
  into = pentestId,
): Promise<void> {
  const { hosts, names } = await loadExcludedHosts(sql, pentestId);
  // Names below a wildcard are stored even without an address, so that they are still looked up.
  const below = [...names].flatMap(([name, { value }]) => (value === name ? [] : { name, address: '' }));
  await storeNameAddresses(sql, into, [...(await knownAddressesOf(sql, pentestId, hosts)), ...below]);
}

/** Flags the rows that the markings put in scope, and that are kept out all the same. */
export async function flagKeptOut<Row extends Pick<AssetValue, 'value'> & { effective_scope: Scope }>(
  sql: Sql,
  pentestId: number,
  rows: Row[],
): Promise<(Row & { kept_out?: true })[]> {
  if (!rows.some((row) => row.effective_scope === 'in_scope')) return rows;
  const { why } = await loadKeptOut(sql, pentestId);
  const isKeptOut = (text: string): boolean => {
    const value = tryAssetValue(text);
    return Boolean(value && why(value));
  };
  const pause = createYielder();
  const flagged: (Row & { kept_out?: true })[] = [];
  for (const row of rows) {
    flagged.push(
      row.effective_scope === 'in_scope' && isKeptOut(row.value) ? { ...row, kept_out: true } : row,
    );
    await pause();
  }
  return flagged;
}
