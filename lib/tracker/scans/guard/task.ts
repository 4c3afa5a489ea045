import type { Settings } from '../../../config/settings.ts';
import { Refusal } from '../../../http/errors.ts';
import type { Sql } from '../../../platform/db.ts';
import { canonicalAddress, parseAssetValue } from '../../assets/values.ts';
import type { Pentest } from '../../engagements/schemas.ts';
import { AddressSet } from '../../scope/address-set.ts';
import { addressText, parseRange } from '../../scope/addresses.ts';
import type { Scope } from '../../scope/decision.ts';
import { decideScope, loadScope } from '../../scope/load.ts';
import { type ToolId, tools } from '../tools/index.ts';
import { type AddressScope, openPart, whyAddressesAreClosed } from './addresses.ts';
import { type ExcludedAliases, loadExcludedAliases } from './aliases.ts';
import { operatorBans } from './operator.ts';
import { allowedPorts, checkChoice, type ScanChoice, valuesOpening, whyNameIsClosed } from './rules.ts';
import { parseTarget } from './target.ts';

/** Up to this many addresses are looked up one by one, which costs less than loading a large scope. */
const FEW_ADDRESSES = 256n;

export interface ScanTask extends ScanChoice {
  target: string;
}

/** Addresses that may be probed on the same ports. */
export interface PlanPart {
  addresses: AddressSet;
  ports: number[];
}

export interface TaskPlan {
  /** No address is in two of them. A tool that takes a domain has none. */
  parts: PlanPart[];
  /** Those of all the parts. */
  addresses: AddressSet;
  /** The name that the addresses came from, or the domain to ask about. */
  name?: string;
  /** Sentences on what the target holds and the plan does not. */
  leftOut: string[];
}

/** Gives a name's addresses. No port scanner is left to resolve a name itself. */
export type Resolve = (name: string) => Promise<string[]>;

/** The present scope, at least where it bears on these addresses. */
async function scopeAt(sql: Sql, pentestId: number, addresses: AddressSet): Promise<AddressScope> {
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

async function whyNameIsClosedNow(
  sql: Sql,
  pentestId: number,
  tool: ToolId,
  name: string,
  aliases: ExcludedAliases,
): Promise<string | undefined> {
  const decisions = await decideScope(sql, pentestId, valuesOpening(tool, name));
  return whyNameIsClosed(decisions) ?? aliases.whyNameIsClosed(name);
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
  const resolved = range || tools[task.tool].takes === 'domain' ? [] : await resolve(text);

  const aliases = await loadExcludedAliases(sql, pentest.id);
  const nameClosed = !range && (await whyNameIsClosedNow(sql, pentest.id, task.tool, text, aliases));
  if (nameClosed) throw new Refusal('invalid', `${text} ${nameClosed}`);
  if (tools[task.tool].takes === 'domain')
    return { parts: [], addresses: new AddressSet([]), name: text, leftOut: [] };

  const wanted = new AddressSet(range ? [range] : resolved.map(canonicalAddress).map(parseRange));
  if (wanted.size === 0n) throw new Refusal('invalid', `${text} does not resolve to an address`);
  const scope = await scopeAt(sql, pentest.id, wanted);
  const bans = [aliases, ...operatorBans(settings)];
  const addresses = openPart(wanted, scope, bans);
  // A name with one closed address may be a CDN's, or this server's, so none of it is scanned.
  if (range ? addresses.size === 0n : addresses.size < wanted.size) {
    const why = whyAddressesAreClosed(wanted, scope, bans);
    throw new Refusal(
      'invalid',
      range
        ? `Nothing is left to scan: ${why}`
        : `${text} resolves to an address that cannot be scanned: ${why}`,
    );
  }
  return { parts: [{ addresses, ports }], addresses, leftOut: [], ...(!range && { name: text }) };
}

/** What a task may run, by the scope of this moment, or why it must be skipped. */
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

/** Whether a running task is still in scope and allowed. */
export async function stillAllowed(
  sql: Sql,
  settings: Settings,
  pentest: Pentest,
  task: Pick<ScanTask, 'tool' | 'target'>,
  { addresses }: TaskPlan,
): Promise<boolean> {
  if (!settings.scan.enabled) return false;
  const { text, range } = parseTarget(task.tool, task.target);
  const aliases = await loadExcludedAliases(sql, pentest.id);
  if (!range && (await whyNameIsClosedNow(sql, pentest.id, task.tool, text, aliases))) return false;
  const scope = await scopeAt(sql, pentest.id, addresses);
  return openPart(addresses, scope, [aliases, ...operatorBans(settings)]).size === addresses.size;
}
