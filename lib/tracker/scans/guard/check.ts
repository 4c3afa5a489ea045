import type { Settings } from '../../../config/settings.ts';
import { shortList } from '../../../formats/text/words.ts';
import type { Sql } from '../../../platform/db.ts';
import { findAssets } from '../../hosts/locate.ts';
import type { Pentest } from '../../operations/pentest.ts';
import { type EngagementScope, OUT_OF_SCOPE, UNDECIDED } from '../../scope/decision.ts';
import { loadScope } from '../../scope/load.ts';
import { readRanges } from '../../scope/reading/ranges.ts';
import { isRangeValue, readAssetValue } from '../../scope/reading/value.ts';
import { isSite, portsOf } from '../../scope/sites.ts';
import { type Tie, tiesOf } from '../../scope/ties.ts';
import { AddressSet } from '../../values/address-set.ts';
import { addressNumber, parseRange } from '../../values/addresses.ts';
import {
  type AssetValue,
  hostWithPort,
  parseAssetValue,
  possibleValues,
  tryAssetValue,
} from '../../values/asset-value.ts';
import {
  describeKeptOut,
  type Fence,
  hasNoAddress,
  openPart,
  servesSite,
  sitesAt,
  whyAddressesAreClosed,
  withoutExclusions,
} from './addresses.ts';
import { lookUp, lookUpKeptOut, type Resolve } from './look-ups.ts';
import { operatorBans } from './operator.ts';
import { whyClosed } from './schedule.ts';
import type { CheckQuery, Verdict } from './schemas.ts';

const MAX_NOTES = 20;

type Finding = Pick<Verdict, 'scope' | 'reason'>;
type WholeFence = Fence & { scope: EngagementScope };

interface Subject extends AssetValue {
  /** Of `host:port`. */
  port?: number;
}

async function readSubject(sql: Sql, pentestId: number, { value, kind }: CheckQuery): Promise<Subject> {
  const [known] = await findAssets(sql, pentestId, [value], kind);
  if (known && possibleValues(value, kind).includes(known.value) && known.kind !== 'api') return known;
  const [, host = '', port] = /^(\[[^\]]*\]|[^:/]+):(\d{1,5})(?:\/(?:tcp|udp))?$/i.exec(value) ?? [];
  if (!kind && port && Number(port) < 65_536) return { ...parseAssetValue(host), port: Number(port) };
  const schemeless =
    !kind && /^[^/]+\/(?!\/|\d+$)/.test(value) && !value.includes('://') && tryAssetValue(value, 'api');
  return schemeless || readAssetValue(value, kind);
}

async function whatMarks(sql: Sql, pentestId: number, subject: Subject, fence: WholeFence): Promise<Finding> {
  const { scope, by } = fence.scope.explain(subject);
  const kept = scope !== 'out_of_scope' && fence.keptOut.why(subject);
  if (kept) return { scope: 'out_of_scope', reason: `${subject.value} ${kept}` };
  if (!by) return { scope, reason: `${subject.value} ${UNDECIDED}` };
  const [range] = await sql<{ cidr: string }[]>`
    select cidr from tracker_ip_ranges
    where pentest_id = ${pentestId} and scope = ${scope} and ${by === subject.address ? by : null}::inet between first_address and last_address
    order by first_address desc, last_address limit 1`;
  const speaker = range?.cidr ?? by;
  const through = speaker === subject.value ? '' : `, as ${speaker} is`;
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

function whyPortIsClosed(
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

function scanNotes(addresses: AddressSet, pentest: Pentest, fence: Fence): string[] {
  const why = whyAddressesAreClosed(addresses, fence) ?? whyClosed(pentest, new Date());
  return why ? [`The server would not scan it now: ${why}`] : [];
}

function checkRanges(typed: string, pentest: Pentest, fence: Fence): Omit<Verdict, 'allowed'> {
  const { cidrs, warning } = readRanges(typed);
  const addresses = new AddressSet(cidrs.map(parseRange));
  const engagement = { ...fence, bans: [] };
  const why = whyAddressesAreClosed(addresses, engagement);
  const open = openPart(addresses, engagement);
  const value = cidrs.length === 1 ? (cidrs[0] as string) : typed;
  const hasExclusions = withoutExclusions(addresses, fence).size < addresses.size;
  return {
    value,
    scope: why ? (hasExclusions ? 'out_of_scope' : 'undecided') : 'in_scope',
    reason: why
      ? `${open.size} of the ${addresses.size} addresses of ${value} may be tested: ${why}`
      : `All of ${value} is in scope`,
    excluded_ports: excludedPorts(
      pentest,
      sitesAt(open, fence.keptOut).map(([, byPort]) => byPort),
    ),
    notes: [
      ...(warning ? [warning] : []),
      ...(open.size > 0n ? scanNotes(open, pentest, fence) : []),
      ...describeKeptOut(addresses, undefined, fence.keptOut),
    ],
  };
}

async function checkAsset(
  sql: Sql,
  pentest: Pentest,
  subject: Subject,
  fence: WholeFence,
  resolve: Resolve,
): Promise<Omit<Verdict, 'allowed'>> {
  const { host, address, port } = subject;
  let finding = await whatMarks(sql, pentest.id, subject, fence);
  // Only names in scope are resolved, so that callers cannot make the server look up arbitrary names.
  const names = finding.scope === 'in_scope' && host && !address && !host.startsWith('*') ? [host] : [];
  const ties: Tie[] = [...(await tiesOf(sql, pentest.id, names)), ...(await lookUp(names, resolve))];
  const hosts = [...new Set([host ?? '', ...ties.map((tie) => tie.address)])];
  const sites = hosts.flatMap((each) => fence.keptOut.ports.get(each) ?? []);

  const excluded = ties.find((tie) => fence.scope.excluded.has(addressNumber(tie.address)));
  const why = excluded
    ? `${host} leads to ${excluded.address}, which ${OUT_OF_SCOPE}`
    : whyPortIsClosed(subject, pentest, sites);
  if (why && finding.scope !== 'out_of_scope') finding = { scope: 'out_of_scope', reason: why };

  const addresses = new AddressSet((address ? [address] : hosts.slice(1)).map(parseRange));
  const below = await sql<{ value: string }[]>`
    select value from tracker_assets
    where pentest_id = ${pentest.id} and host = ${host} and scope = 'out_of_scope' order by value`;
  const notes = [
    ...(isSite(subject) ? [] : scanNotes(addresses, pentest, fence)),
    ...below.map(({ value }) => `${value} ${OUT_OF_SCOPE}, with all that is below it`),
  ];
  return {
    value: port ? hostWithPort(subject.value, port) : subject.value,
    ...finding,
    excluded_ports: excludedPorts(pentest, sites),
    notes:
      finding.scope === 'in_scope'
        ? notes
        : fence.keptOut.unplaced.filter((name) => name === subject.value).map(hasNoAddress),
  };
}

/** Whether a value may be tested, and why. */
export async function checkValue(
  sql: Sql,
  settings: Settings,
  pentest: Pentest,
  query: CheckQuery,
  resolve: Resolve,
): Promise<Verdict> {
  const subject = isRangeValue(query.value, query.kind)
    ? undefined
    : await readSubject(sql, pentest.id, query);
  const keptOut = await lookUpKeptOut(sql, pentest.id, resolve);
  const fence = { scope: await loadScope(sql, pentest.id), keptOut, bans: operatorBans(settings) };
  const verdict = subject
    ? await checkAsset(sql, pentest, subject, fence, resolve)
    : checkRanges(query.value, pentest, fence);
  return { ...verdict, allowed: verdict.scope === 'in_scope', notes: shortList(verdict.notes, MAX_NOTES) };
}
