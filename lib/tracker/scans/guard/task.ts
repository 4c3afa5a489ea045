import type { Settings } from '../../../config/settings.ts';
import { Refusal } from '../../../core/refusal.ts';
import { shortList } from '../../../formats/text/words.ts';
import type { Sql } from '../../../platform/db.ts';
import type { Pentest } from '../../operations/pentest.ts';
import type { Scope } from '../../scope/decision.ts';
import { asName, type ExcludedHosts, loadExcludedHosts } from '../../scope/excluded-hosts.ts';
import { type KeptOut, keptOutBy, loadKeptOut } from '../../scope/kept-out.ts';
import { decideScope, loadScope } from '../../scope/load.ts';
import { storeNameAddresses } from '../../scope/name-addresses.ts';
import { AddressSet } from '../../values/address-set.ts';
import { addressText, parseRange } from '../../values/addresses.ts';
import { parseAssetValue } from '../../values/asset-value.ts';
import { type ToolId, tools } from '../tools/index.ts';
import {
  byOpenPorts,
  describeKeptOut,
  openPart,
  type PlanPart,
  type ScanBoundary,
  whyAddressesAreBlocked,
} from './addresses.ts';
import { operatorBans } from './bans.ts';
import { lookUp, type Resolve } from './look-ups.ts';
import { allowedPorts, checkChoice, type ScanChoice, valuesAllowing, whyNameIsBlocked } from './rules.ts';
import { parseTarget } from './target.ts';

/** Up to this many addresses are looked up one by one, which costs less than loading a large scope. */
const FEW_ADDRESSES = 256n;
const MAX_LEFT_OUT = 20;

interface ScanTask extends ScanChoice {
  target: string;
}

export interface TaskPlan {
  /** No address is in two of them. A tool that takes a domain has none. */
  parts: PlanPart[];
  /** Those of all the parts. */
  addresses: AddressSet;
  /** The name that the addresses came from, or the domain to ask about. */
  name?: string;
  /** Messages that say which parts of the target are not scanned, and why. */
  leftOut: string[];
  /** The excluded names and sites that were known when the plan was made. */
  knownExclusions: Set<string>;
}

/** The present scope, at least where it bears on these addresses. */
async function scopeAt(sql: Sql, pentestId: number, addresses: AddressSet): Promise<ScanBoundary['scope']> {
  if (addresses.size > FEW_ADDRESSES) return loadScope(sql, pentestId);
  const numbers = addresses.intervals.flatMap(({ first, last }) =>
    Array.from({ length: Number(last - first) + 1 }, (_, offset) => first + BigInt(offset)),
  );
  const values = numbers.map((number) => parseAssetValue(addressText(number), 'ip'));
  const decisions = await decideScope(sql, pentestId, values);
  const decidedAs = (scope: Scope): AddressSet =>
    new AddressSet(
      numbers.filter((_, index) => decisions[index] === scope).map((first) => ({ first, last: first })),
    );
  return { inScope: decidedAs('in_scope'), excluded: decidedAs('out_of_scope') };
}

async function whyNameIsBlockedNow(
  sql: Sql,
  pentestId: number,
  tool: ToolId,
  name: string,
  keptOut: KeptOut,
): Promise<string | undefined> {
  const decisions = await decideScope(sql, pentestId, valuesAllowing(tool, name));
  return whyNameIsBlocked(decisions) ?? keptOut.why(asName(name));
}

function valuesOf({ names, wholeSites }: ExcludedHosts): string[] {
  return [...names.keys(), ...wholeSites.map(({ value }) => value)];
}

async function planOrRefuse(
  sql: Sql,
  settings: Settings,
  pentest: Pentest,
  task: ScanTask,
  resolve: Resolve,
): Promise<TaskPlan> {
  checkChoice(settings, pentest, task);
  const ports = allowedPorts(pentest, task);
  const { text, range } = parseTarget(task.tool, task.target);
  const takesDomain = tools[task.tool].takes === 'domain';
  const own = range || takesDomain ? [] : await lookUp([text], resolve);
  const closed = await loadExcludedHosts(sql, pentest.id);
  const knownExclusions = new Set(valuesOf(closed));
  // Stored, so that the address stays out when a later look-up fails, and for every client.
  if (!takesDomain) await storeNameAddresses(sql, pentest.id, await lookUp(closed.hosts, resolve));

  const keptOut = await keptOutBy(sql, pentest.id, closed, own);
  const nameBlocked = !range && (await whyNameIsBlockedNow(sql, pentest.id, task.tool, text, keptOut));
  if (nameBlocked) throw new Refusal('invalid', `${text} ${nameBlocked}`);
  if (takesDomain)
    return { parts: [], addresses: new AddressSet([]), name: text, leftOut: [], knownExclusions };

  const wanted = new AddressSet(range ? [range] : own.map(({ address }) => parseRange(address)));
  if (wanted.size === 0n) throw new Refusal('invalid', `${text} does not resolve to an address`);
  const boundary = { scope: await scopeAt(sql, pentest.id, wanted), keptOut, bans: operatorBans(settings) };
  const open = openPart(wanted, boundary);
  // A name with one blocked address may be a CDN's or this server's, so none of its addresses is scanned.
  if (range ? open.size === 0n : open.size < wanted.size) {
    const why = whyAddressesAreBlocked(wanted, boundary);
    throw new Refusal(
      'invalid',
      range
        ? `Nothing is left to scan: ${why}`
        : `${text} resolves to an address that cannot be scanned: ${why}`,
    );
  }
  const parts = byOpenPorts(open, ports, keptOut).filter((part) => part.ports.length > 0);
  const leftOut = shortList(
    describeKeptOut(wanted.intersect(boundary.scope.inScope), ports, keptOut),
    MAX_LEFT_OUT,
  );
  if (parts.length === 0) throw new Refusal('invalid', `Nothing is left to scan: ${leftOut.join('. ')}`);
  const addresses = new AddressSet(parts.flatMap((part) => part.addresses.intervals));
  return { parts, addresses, leftOut, knownExclusions, ...(!range && { name: text }) };
}

/** What a task may run under the current scope, or why it must be skipped. */
export function planTask(
  sql: Sql,
  settings: Settings,
  pentest: Pentest,
  task: ScanTask,
  resolve: Resolve,
): Promise<{ skip: string } | TaskPlan> {
  return planOrRefuse(sql, settings, pentest, task, resolve).catch((error: unknown) => {
    if (error instanceof Refusal) return { skip: error.message };
    throw error;
  });
}

/** Whether a name or site was excluded since the plan was made. Only a new plan looks up its addresses. */
export async function isOutdated(
  sql: Sql,
  pentestId: number,
  { parts, knownExclusions }: TaskPlan,
): Promise<boolean> {
  return (
    parts.length > 0 &&
    valuesOf(await loadExcludedHosts(sql, pentestId)).some((value) => !knownExclusions.has(value))
  );
}

/** Whether a running task is still in scope and allowed. */
export async function stillAllowed(
  sql: Sql,
  settings: Settings,
  pentest: Pentest,
  task: Pick<ScanTask, 'tool' | 'target'>,
  { addresses, parts }: TaskPlan,
): Promise<boolean> {
  if (!settings.scan.enabled) return false;
  const { text, range } = parseTarget(task.tool, task.target);
  const keptOut = await loadKeptOut(sql, pentest.id);
  if (!range && (await whyNameIsBlockedNow(sql, pentest.id, task.tool, text, keptOut))) return false;
  const boundary = {
    scope: await scopeAt(sql, pentest.id, addresses),
    keptOut,
    bans: operatorBans(settings),
  };
  const siteOfName = keptOut.ports.get(text);
  const keepsItsPorts = ({ addresses: some, ports }: PlanPart): boolean =>
    !ports.some((port) => siteOfName?.has(port)) &&
    byOpenPorts(some, ports, keptOut).every((part) => part.ports.length === ports.length);
  return openPart(addresses, boundary).size === addresses.size && parts.every(keepsItsPorts);
}
