import type { Settings } from '../../../config/settings.ts';
import { quote, Refusal } from '../../../core/refusal.ts';
import type { Sql } from '../../../platform/db.ts';
import type { Pentest } from '../../operations/pentest.ts';
import { type EngagementScope, OUT_OF_SCOPE } from '../../scope/decision.ts';
import { asName } from '../../scope/excluded-hosts.ts';
import { loadKeptOut } from '../../scope/kept-out.ts';
import { loadScope } from '../../scope/load.ts';
import { AddressSet } from '../../values/address-set.ts';
import { type ScanOptions, type ToolId, tools } from '../tools/index.ts';
import {
  type ScanBoundary,
  whyAddressesAreBlocked,
  whyNoPortIsLeft,
  withoutExclusions,
} from './addresses.ts';
import { operatorBans } from './bans.ts';
import { allowedPorts, checkChoice, valuesAllowing, whyNameIsBlocked } from './rules.ts';
import { parseTarget, type ScanTarget, sizeOf } from './target.ts';

export const MAX_TARGETS = 4096;
export const MAX_SCAN_ADDRESSES = 1_048_576n;

interface Launch {
  tool: ToolId;
  profile?: string;
  options?: ScanOptions;
  targets: string[];
}

function cannotScan(typed: string, why: string): Refusal {
  return new Refusal('invalid', `Cannot scan ${quote(typed)}: ${why}`);
}

/** Each target once, with the spelling in which it first came. */
function parseTargets(tool: ToolId, list: string[]): (ScanTarget & { typed: string })[] {
  if (list.length === 0) throw new Refusal('invalid', 'A scan needs at least one target');
  if (list.length > MAX_TARGETS) {
    throw new Refusal('invalid', `A scan can have at most ${MAX_TARGETS} targets, not ${list.length}`);
  }
  const targets = new Map<string, ScanTarget & { typed: string }>();
  for (const typed of list) {
    try {
      const target = parseTarget(tool, typed);
      if (!targets.has(target.text)) targets.set(target.text, { ...target, typed });
    } catch (error) {
      throw error instanceof Refusal ? cannotScan(typed, error.message) : error;
    }
  }
  return [...targets.values()];
}

function whyRefused(
  tool: ToolId,
  { text, range }: ScanTarget,
  ports: number[],
  boundary: ScanBoundary & { scope: EngagementScope },
): string | undefined {
  const { scope, keptOut } = boundary;
  if (!range) {
    const why = whyNameIsBlocked(valuesAllowing(tool, text).map(scope.decide)) ?? keptOut.why(asName(text));
    return why ? `${text} ${why}` : whyNoPortIsLeft(text, ports, keptOut);
  }
  const whole = new AddressSet([range]);
  const unmarked = whole.subtract(scope.excluded.near(range));
  if (unmarked.size === 0n) return `${text} ${OUT_OF_SCOPE}`;
  const rest = withoutExclusions(whole, boundary);
  return (
    whyAddressesAreBlocked(rest.size > 0n ? rest : unmarked, boundary) ??
    whyNoPortIsLeft(text, ports, keptOut)
  );
}

/** Refuses a launch, or returns its profile and one canonical target for each task. */
export async function checkLaunch(
  sql: Sql,
  settings: Settings,
  pentest: Pentest,
  launch: Launch,
): Promise<{ profile: string; targets: string[] }> {
  const { tool, options = {} } = launch;
  const profile = launch.profile?.trim().toLowerCase() ?? tools[tool].defaultProfile;
  checkChoice(settings, pentest, { tool, profile, options });
  const ports = allowedPorts(pentest, { tool, profile, options });
  const targets = parseTargets(tool, launch.targets);
  const size = targets.reduce((sum, { range }) => sum + (range ? sizeOf(range) : 1n), 0n);
  if (size > MAX_SCAN_ADDRESSES) {
    throw new Refusal('invalid', `A scan can hold at most ${MAX_SCAN_ADDRESSES} addresses, not ${size}`);
  }
  const [scope, keptOut] = await Promise.all([loadScope(sql, pentest.id), loadKeptOut(sql, pentest.id)]);
  const boundary = { scope, keptOut, bans: operatorBans(settings) };
  for (const target of targets) {
    const why = whyRefused(tool, target, ports, boundary);
    if (why) throw cannotScan(target.typed, why);
  }
  return { profile, targets: targets.map((target) => target.text) };
}
