import type { Sql } from '../../../platform/db.ts';
import type { Pentest } from '../../operations/pentest.ts';
import { asName } from '../../scope/excluded-hosts.ts';
import type { KeptOut } from '../../scope/kept-out.ts';
import { loadScope } from '../../scope/load.ts';
import { knownAddressesOf } from '../../scope/name-addresses.ts';
import { AddressSet, EVERY_ADDRESS } from '../../values/address-set.ts';
import { addressNumber } from '../../values/addresses.ts';
import { byOpenPorts, describeKeptOut, hasNoAddress } from './addresses.ts';
import type { TargetLists } from './schemas.ts';

async function namesInScope(sql: Sql, pentestId: number): Promise<string[]> {
  const rows = await sql<{ value: string }[]>`
    select value from tracker_assets
    where pentest_id = ${pentestId} and kind = 'domain' and effective_scope = 'in_scope' and value not like '*%' order by value`;
  return rows.map(({ value }) => value);
}

/** The names that a scanner may be given, and the reasons for leaving out the others. */
async function sortNames(
  sql: Sql,
  pentestId: number,
  closed: AddressSet,
  keptOut: KeptOut,
): Promise<{ open: string[]; reasons: string[] }> {
  const names = await namesInScope(sql, pentestId);
  const pairs = await knownAddressesOf(sql, pentestId, names);
  const leadsTo = new Map(
    pairs
      .filter(({ address }) => closed.has(addressNumber(address)))
      .map((pair) => [pair.name, pair.address]),
  );
  const whyBlocked = (name: string): string | undefined => {
    const [site] = keptOut.ports.get(name)?.values() ?? [];
    if (site) return `serves ${site}, which is out of scope`;
    return (
      keptOut.why(asName(name)) ??
      (leadsTo.has(name) ? `leads to ${leadsTo.get(name)}, which is kept out` : undefined)
    );
  };
  return {
    open: names.filter((name) => !whyBlocked(name)),
    reasons: names.filter(whyBlocked).map((name) => `${name} ${whyBlocked(name)}`),
  };
}

/** Targets for an external scanner. `scan.allow` and `scan.deny` limit only this server's own scans. */
export async function targetLists(sql: Sql, pentest: Pentest, keptOut: KeptOut): Promise<TargetLists> {
  const { id, excluded_ports } = pentest;
  const scope = await loadScope(sql, id);
  const open = scope.inScope.subtract(keptOut.addresses);
  const sitePorts = [...new Set([...keptOut.ports.values()].flatMap((sites) => [...sites.keys()]))].filter(
    (port) => !excluded_ports.includes(port),
  );
  // nmap cannot leave out a port on one host alone.
  const limited = byOpenPorts(EVERY_ADDRESS, sitePorts, keptOut).filter(
    ({ ports }) => ports.length < sitePorts.length,
  );
  const withSites = new AddressSet(limited.flatMap(({ addresses }) => addresses.intervals));
  const closed = scope.excluded.union(keptOut.addresses).union(withSites);
  const names = await sortNames(sql, id, closed, keptOut);
  return {
    targets: [...open.subtract(closed).toTargets(), ...names.open],
    exclusions: closed.toTargets(),
    excluded_ports,
    limited: limited
      .map(({ addresses, ports }) => ({
        targets: addresses.intersect(open).toTargets(),
        excluded_ports: [...excluded_ports, ...sitePorts.filter((port) => !ports.includes(port))].sort(
          (a, b) => a - b,
        ),
      }))
      .filter(({ targets }) => targets.length > 0),
    kept_out: [...describeKeptOut(scope.inScope, sitePorts, keptOut), ...names.reasons],
    warnings: keptOut.unplaced.map(hasNoAddress),
  };
}
