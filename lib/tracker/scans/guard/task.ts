import type { Settings } from '../../../config/settings.ts';
import { Refusal } from '../../../http/errors.ts';
import type { Sql } from '../../../platform/db.ts';
import { canonicalAddress, parseAssetValue, tryAssetValue } from '../../assets/values.ts';
import type { Pentest } from '../../engagements/schemas.ts';
import { AddressSet } from '../../scope/address-set.ts';
import { addressText, looksLikeRange, parseRange } from '../../scope/addresses.ts';
import type { Scope } from '../../scope/decision.ts';
import { decideScope, loadScope } from '../../scope/load.ts';
import { type ToolId, tools } from '../tools/index.ts';
import { portsText } from '../tools/ports.ts';
import type { Aim, Command } from '../tools/tool.ts';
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

export interface TaskPlan {
  /** One for each address family. */
  runs: Command[];
  /** What the runs reach. */
  addresses: AddressSet;
  ports: number[];
  /** The name that the addresses came from. */
  name?: string;
}

/** The names whose addresses `planTask` needs. No port scanner is left to resolve a name itself. */
export function namesToResolve(tool: ToolId, target: string): string[] {
  if (tools[tool].takes === 'domain' || looksLikeRange(target)) return [];
  const value = tryAssetValue(target);
  return value?.kind === 'domain' ? [value.value] : [];
}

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

function byFamily(addresses: AddressSet): Pick<Aim, 'targets' | 'ipv6'>[] {
  const blocks = addresses.toCidrs().map((block) => block.replace(/^([\d.]+)\/32$|\/128$/, '$1'));
  return [false, true]
    .map((ipv6) => ({ ipv6, targets: blocks.filter((block) => block.includes(':') === ipv6) }))
    .filter(({ targets }) => targets.length > 0);
}

async function planOrRefuse(
  sql: Sql,
  settings: Settings,
  pentest: Pentest,
  task: ScanTask,
  resolved: string[],
): Promise<TaskPlan> {
  checkChoice(settings, pentest, task);
  const ports = allowedPorts(pentest, task);
  const { text, range } = parseTarget(task.tool, task.target);
  const tool = tools[task.tool];
  const commandFor = (aim: Pick<Aim, 'targets' | 'ipv6'>): Command =>
    tool.command({ ...aim, profile: task.profile, options: task.options, ports: portsText(ports) });

  const aliases = await loadExcludedAliases(sql, pentest.id);
  const nameClosed = !range && (await whyNameIsClosedNow(sql, pentest.id, task.tool, text, aliases));
  if (nameClosed) throw new Refusal('invalid', `${text} ${nameClosed}`);
  if (tool.takes === 'domain') {
    return { runs: [commandFor({ targets: [text], ipv6: false })], addresses: new AddressSet([]), ports };
  }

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
  return { runs: byFamily(addresses).map(commandFor), addresses, ports, ...(!range && { name: text }) };
}

/** What a task may run, by the scope of this moment, or why it must be skipped. */
export function planTask(
  sql: Sql,
  settings: Settings,
  pentest: Pentest,
  task: ScanTask,
  resolved: string[],
): Promise<{ skip: string } | TaskPlan> {
  return planOrRefuse(sql, settings, pentest, task, resolved).catch((error: unknown) => {
    if (error instanceof Refusal) return { skip: error.message };
    throw error;
  });
}

/** Whether a running task is still in scope and allowed. `addresses` are those of its plan. */
export async function stillAllowed(
  sql: Sql,
  settings: Settings,
  pentest: Pentest,
  task: Pick<ScanTask, 'tool' | 'target'>,
  addresses: AddressSet,
): Promise<boolean> {
  if (!settings.scan.enabled) return false;
  const { text, range } = parseTarget(task.tool, task.target);
  const aliases = await loadExcludedAliases(sql, pentest.id);
  if (!range && (await whyNameIsClosedNow(sql, pentest.id, task.tool, text, aliases))) return false;
  const scope = await scopeAt(sql, pentest.id, addresses);
  return openPart(addresses, scope, [aliases, ...operatorBans(settings)]).size === addresses.size;
}
