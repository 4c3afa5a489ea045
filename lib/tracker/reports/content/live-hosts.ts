import { createYielder } from '../../../core/time-slices.ts';
import { inHostOrder, type KnownHost } from './known-hosts.ts';

/** One row of the appendix. */
export interface LiveHost {
  value: string;
  names: string[];
  ports: { label: string; id: number }[];
}

/** A host, with the names and ports that are listed under it. */
interface Row {
  host: KnownHost;
  names: Set<string>;
  up: boolean;
  ports: Map<string, number>;
  /** Those of the host and its aliases. */
  addresses: Set<KnownHost>;
}

const inScope = ({ scope }: KnownHost): boolean => scope === 'in_scope';
const excluded = ({ scope }: KnownHost): boolean => scope === 'out_of_scope';
const answered = ({ up, ports }: Row): boolean => up || ports.size > 0;

/** A name's ports, without those that came from an address which lists them itself, or is excluded. */
function ownPorts({ ports, addresses }: KnownHost): Map<string, number> {
  if (addresses.length > 0 && addresses.every(excluded)) return new Map();
  return new Map(
    [...ports].filter(([label]) => {
      const seenOn = addresses.filter((address) => address.ports.has(label));
      return seenOn.length === 0 || !(seenOn.some(inScope) || seenOn.every(excluded));
    }),
  );
}

/** If several hosts have a port, the first one's record is kept. */
function addPorts(row: Row, ports: Iterable<[string, number]>): void {
  for (const [label, id] of ports) if (!row.ports.has(label)) row.ports.set(label, id);
}

/**
 * Whether an alias shares its asset's row. A name does unless it is excluded.
 * An address does only if it is in scope itself, and the asset is an address too.
 */
function joinsAsset(alias: KnownHost): boolean {
  if (!alias.aliasOf || !inScope(alias.aliasOf)) return false;
  return alias.number === null ? !excluded(alias) : inScope(alias) && alias.aliasOf.number !== null;
}

/** A row for each host in scope. An alias maps to its asset's row. */
async function rowsByHost(hosts: KnownHost[]): Promise<Map<KnownHost, Row>> {
  const pause = createYielder();
  const rows = new Map<KnownHost, Row>();
  for (const host of hosts) {
    if (!inScope(host) || joinsAsset(host)) continue;
    const { up, addresses } = host;
    rows.set(host, { host, names: new Set(), up, ports: ownPorts(host), addresses: new Set(addresses) });
    await pause();
  }
  for (const alias of hosts.filter(joinsAsset)) {
    const row = rows.get(alias.aliasOf as KnownHost) as Row;
    row.names.add(alias.value);
    addPorts(row, ownPorts(alias));
    for (const address of alias.addresses) row.addresses.add(address);
    rows.set(alias, row);
    await pause();
  }
  return rows;
}

function addNames(row: Row, { host, names }: Row): void {
  for (const name of [host.value, ...names]) row.names.add(name);
}

/** Lists a name under its addresses in scope. It keeps the ports that came from an undecided one. */
function moveUnder(addressRows: Row[], name: Row, undecided: KnownHost[]): void {
  const main = addressRows.find(answered) ?? (addressRows[0] as Row);
  for (const row of addressRows) addNames(row, name);
  main.up ||= name.up;
  name.up = false;
  const moved = [...name.ports].filter(([label]) => !undecided.some(({ ports }) => ports.has(label)));
  addPorts(main, moved);
  for (const [label] of moved) name.ports.delete(label);
}

function toLiveHost({ host, names, ports }: Row): LiveHost {
  const number = (label: string): number => Number.parseInt(label, 10);
  return {
    value: host.value,
    names: [...names].sort(),
    ports: [...ports]
      .map(([label, id]) => ({ label, id }))
      .sort((one, other) => number(one.label) - number(other.label) || (one.label < other.label ? -1 : 1)),
  };
}

/** The hosts in scope that answered, each once however many names it has. `hosts` must be in order. */
export async function liveHosts(hosts: KnownHost[]): Promise<LiveHost[]> {
  const rows = await rowsByHost(hosts);
  const pause = createYielder();
  const all = [...new Set(rows.values())];
  // Names that keep a row, keyed by their address of undecided scope, or by the name if there is none.
  const unplaced = new Map<KnownHost, Row>();
  for (const name of all.filter(({ host }) => host.number === null)) {
    await pause();
    const addresses = [...name.addresses];
    if (addresses.length > 0 && addresses.every(excluded)) continue;
    const undecided = addresses.filter(({ scope }) => scope === 'undecided');
    const addressRows = addresses.flatMap((address) => rows.get(address) ?? []);
    if (addressRows.length > 0) {
      moveUnder(addressRows, name, undecided);
      if (!answered(name)) continue;
    }
    const key = undecided[0] ?? name.host;
    const first = unplaced.get(key);
    if (!first) {
      unplaced.set(key, name);
      continue;
    }
    addNames(first, name);
    addPorts(first, name.ports);
    first.up ||= name.up;
  }
  const listed = [...all.filter(({ host }) => host.number !== null), ...unplaced.values()]
    .filter(answered)
    .sort((one, other) => inHostOrder(one.host, other.host));
  const live: LiveHost[] = [];
  for (const row of listed) {
    live.push(toLiveHost(row));
    await pause();
  }
  return live;
}
