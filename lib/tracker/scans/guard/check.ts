import type { Settings } from '../../../config/settings.ts';
import { shortList } from '../../../formats/text/words.ts';
import type { Sql } from '../../../platform/db.ts';
import { findAssets } from '../../hosts/locate.ts';
import type { Pentest } from '../../operations/pentest.ts';
import { type EngagementScope, OUT_OF_SCOPE, UNDECIDED } from '../../scope/decision.ts';
import { loadScope } from '../../scope/load.ts';
import { knownAddressesOf, type NameAddress } from '../../scope/name-addresses.ts';
import { readRanges } from '../../scope/reading/ranges.ts';
import { isRangeValue, readAssetValue } from '../../scope/reading/value.ts';
import { isSite, portsOf } from '../../scope/sites.ts';
import { AddressSet } from '../../values/address-set.ts';
import { addressNumber } from '../../values/addresses.ts';
import {
  type AssetValue,
  hostWithPort,
  parseAssetValue,
  possibleValues,
  tryAssetValue,
} from '../../values/asset-value.ts';
import {
  describeKeptOut,
  hasNoAddress,
  openPart,
  type ScanBoundary,
  servesSite,
  sitesAt,
  whyAddressesAreBlocked,
  withoutExclusions,
} from './addresses.ts';
import { operatorBans } from './bans.ts';
import { lookUp, lookUpKeptOut, type Resolve } from './look-ups.ts';
import { whyNotNow } from './schedule.ts';
import type { ScopeCheckQuery, Verdict } from './schemas.ts';

const MAX_NOTES = 20;

type Explanation = Pick<Verdict, 'scope' | 'reason'>;
type FullBoundary = ScanBoundary & { scope: EngagementScope };

interface Subject extends AssetValue {
  /** Of `host:port`. */
  port?: number;
}

async function readSubject(sql: Sql, pentestId: number, { value, kind }: ScopeCheckQuery): Promise<Subject> {
  const [known] = await findAssets(sql, pentestId, [value], kind);
  if (known && possibleValues(value, kind).includes(known.value) && known.kind !== 'api') return known;
  const [, host = '', port] = /^(\[[^\]]*\]|[^:/]+):(\d{1,5})(?:\/(?:tcp|udp))?$/i.exec(value) ?? [];
  if (!kind && port && Number(port) < 65_536) return { ...parseAssetValue(host), port: Number(port) };
  const schemeless =
    !kind && /^[^/]+\/(?!\/|\d+$)/.test(value) && !value.includes('://') && tryAssetValue(value, 'api');
  return schemeless || readAssetValue(value, kind);
}

async function explainScope(
  sql: Sql,
  pentestId: number,
  subject: Subject,
  boundary: FullBoundary,
): Promise<Explanation> {
  const { scope, by } = boundary.scope.explain(subject);
  const kept = scope !== 'out_of_scope' && boundary.keptOut.why(subject);
  if (kept) return { scope: 'out_of_scope', reason: `${subject.value} ${kept}` };
  if (!by) return { scope, reason: `${subject.value} ${UNDECIDED}` };
  const [range] = await sql<{ cidr: string }[]>`
    select cidr from tracker_ip_ranges
    where pentest_id = ${pentestId} and scope = ${scope} and ${by === subject.address ? by : null}::inet between first_address and last_address
    order by first_address desc, last_address limit 1`;
  const covering = range?.cidr ?? by;
  const through = covering === subject.value ? '' : `, as ${covering} is`;
  return {
    scope,
    reason: `${subject.value} ${scope === 'in_scope' ? 'is in scope' : OUT_OF_SCOPE}${through}`,
  };
}

function excludedPorts(pentest: Pentest, sites: Map<number, string>[]): number[] {
  return [...new Set([...pentest.excluded_ports, ...sites.flatMap((byPort) => [...byPort.keys()])])].sort(
    (a, b) => a - b,
  );
}

function whyPortIsBlocked(
  subject: Subject,
  pentest: Pentest,
  sites: Map<number, string>[],
): string | undefined {
  for (const port of isSite(subject) && subject.value !== subject.host
    ? portsOf(subject)
    : [subject.port ?? -1]) {
    if (pentest.excluded_ports.includes(port)) return `Port ${port} is in the engagement's excluded_ports`;
    // A request by name reaches that site alone, whatever else its address serves.
    const site = (subject.port || subject.address) && sites.find((byPort) => byPort.has(port))?.get(port);
    if (site) return servesSite(subject.host as string, port, site);
  }
  return undefined;
}

export function notNowNotes(pentest: Pentest, why = whyNotNow(pentest, new Date())): string[] {
  return why ? [`The server would not scan it now: ${why}`] : [];
}

function scanNotes(addresses: AddressSet, pentest: Pentest, boundary: ScanBoundary): string[] {
  return notNowNotes(pentest, whyAddressesAreBlocked(addresses, boundary));
}

function checkRanges(typed: string, pentest: Pentest, boundary: ScanBoundary): Omit<Verdict, 'allowed'> {
  const { cidrs, warning } = readRanges(typed);
  const addresses = AddressSet.parse(cidrs);
  const engagement = { ...boundary, bans: [] };
  const why = whyAddressesAreBlocked(addresses, engagement);
  const open = openPart(addresses, engagement);
  const value = cidrs.length === 1 ? (cidrs[0] as string) : typed;
  const hasExclusions = withoutExclusions(addresses, boundary).size < addresses.size;
  return {
    value,
    scope: why ? (hasExclusions ? 'out_of_scope' : 'undecided') : 'in_scope',
    reason: why
      ? `${open.size} of the ${addresses.size} addresses of ${value} may be tested: ${why}`
      : `All of ${value} is in scope`,
    excluded_ports: excludedPorts(
      pentest,
      sitesAt(open, boundary.keptOut).map(([, byPort]) => byPort),
    ),
    notes: [
      ...(warning ? [warning] : []),
      ...(open.size > 0n ? scanNotes(open, pentest, boundary) : []),
      ...describeKeptOut(addresses, undefined, boundary.keptOut),
    ],
  };
}

async function checkAsset(
  sql: Sql,
  pentest: Pentest,
  subject: Subject,
  boundary: FullBoundary,
  resolve: Resolve,
): Promise<Omit<Verdict, 'allowed'>> {
  const { host, address, port } = subject;
  let explanation = await explainScope(sql, pentest.id, subject, boundary);
  // Only names in scope are resolved, so that callers cannot make the server look up arbitrary names.
  const names = explanation.scope === 'in_scope' && host && !address && !host.startsWith('*') ? [host] : [];
  const pairs: NameAddress[] = [
    ...(await knownAddressesOf(sql, pentest.id, names)),
    ...(await lookUp(names, resolve)),
  ];
  const hosts = [...new Set([host ?? '', ...pairs.map((pair) => pair.address)])];
  const sites = hosts.flatMap((each) => boundary.keptOut.ports.get(each) ?? []);

  const excluded = pairs.find((pair) => boundary.scope.excluded.has(addressNumber(pair.address)));
  const why = excluded
    ? `${host} leads to ${excluded.address}, which ${OUT_OF_SCOPE}`
    : whyPortIsBlocked(subject, pentest, sites);
  if (why && explanation.scope !== 'out_of_scope') explanation = { scope: 'out_of_scope', reason: why };

  const addresses = AddressSet.parse(address ? [address] : hosts.slice(1));
  const below = await sql<{ value: string }[]>`
    select value from tracker_assets
    where pentest_id = ${pentest.id} and host = ${host} and scope = 'out_of_scope' order by value`;
  const notes = [
    ...(isSite(subject) ? [] : scanNotes(addresses, pentest, boundary)),
    ...below.map(({ value }) => `${value} ${OUT_OF_SCOPE}, with all that is below it`),
  ];
  return {
    value: port ? hostWithPort(subject.value, port) : subject.value,
    ...explanation,
    excluded_ports: excludedPorts(pentest, sites),
    notes:
      explanation.scope === 'in_scope'
        ? notes
        : boundary.keptOut.unplaced.filter((name) => name === subject.value).map(hasNoAddress),
  };
}

/** Whether a value may be tested, and why. */
export async function checkValue(
  sql: Sql,
  settings: Settings,
  pentest: Pentest,
  query: ScopeCheckQuery,
  resolve: Resolve,
): Promise<Verdict> {
  const subject = isRangeValue(query.value, query.kind)
    ? undefined
    : await readSubject(sql, pentest.id, query);
  const keptOut = await lookUpKeptOut(sql, pentest.id, resolve);
  const boundary = { scope: await loadScope(sql, pentest.id), keptOut, bans: operatorBans(settings) };
  const verdict = subject
    ? await checkAsset(sql, pentest, subject, boundary, resolve)
    : checkRanges(query.value, pentest, boundary);
  return { ...verdict, allowed: verdict.scope === 'in_scope', notes: shortList(verdict.notes, MAX_NOTES) };
}
