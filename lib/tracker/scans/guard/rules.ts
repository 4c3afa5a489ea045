import type { Settings } from '../../../config/settings.ts';
import { quote, Refusal } from '../../../core/refusal.ts';
import type { Pentest } from '../../operations/pentest.ts';
import { OUT_OF_SCOPE, type Scope, UNDECIDED } from '../../scope/decision.ts';
import { asName } from '../../scope/excluded-hosts.ts';
import type { AssetValue } from '../../values/asset-value.ts';
import { type ScanOptions, type ToolId, tools } from '../tools/index.ts';
import { parsePorts } from '../tools/ports.ts';

export interface ScanChoice {
  tool: ToolId;
  profile: string;
  options: ScanOptions;
}

/** Refuses a scan that may not run at any target. */
export function checkChoice(
  settings: Settings,
  pentest: Pentest,
  { tool, profile, options }: ScanChoice,
): void {
  if (!settings.scan.enabled)
    throw new Refusal('invalid', 'Scans are disabled on this server (scan.enabled)');
  if (pentest.status === 'completed' || pentest.status === 'archived') {
    throw new Refusal('invalid', `Engagement ${pentest.code} is ${pentest.status}, so it launches no scans`);
  }
  const profiles = Object.keys(tools[tool].profiles);
  if (!profiles.includes(profile)) {
    throw new Refusal('invalid', `${tool} has no profile ${quote(profile)}; it has ${profiles.join(', ')}`);
  }
  const known = tools[tool].options;
  const [lacking] =
    Object.entries(options).find(([name, value]) => value !== undefined && !known.includes(name)) ?? [];
  if (lacking)
    throw new Refusal('invalid', `${tool} has no option ${quote(lacking)}; it has ${known.join(', ')}`);
  const tooFast = options.rate && tools[tool].whyRateFails?.(profile, options.rate);
  if (tooFast)
    throw new Refusal(
      'invalid',
      `${tool}'s profile ${profile} cannot hold a rate of ${options.rate}: ${tooFast}`,
    );
}

/** The ports to probe. Refuses when none is left, since a tool given no port falls back on its own list. */
export function allowedPorts(pentest: Pentest, { tool, profile, options }: ScanChoice): number[] {
  const wanted = options.ports ?? tools[tool].profiles[profile]?.ports;
  if (wanted === undefined) return [];
  const excluded = new Set(pentest.excluded_ports);
  const ports = parsePorts(wanted).filter((port) => !excluded.has(port));
  if (ports.length > 0) return ports;
  throw new Refusal(
    'invalid',
    `Every port of this scan (${quote(wanted)}) is in the engagement's excluded_ports`,
  );
}

/** The values whose scope lets a tool take a name. `*.name` allows a search for its subdomains. */
export function valuesAllowing(tool: ToolId, name: string): AssetValue[] {
  const values = tools[tool].takes === 'domain' ? [name, `*.${name}`] : [name];
  return values.map(asName);
}

/** Takes the decisions on `valuesAllowing`. The name's own exclusion always wins. */
export function whyNameIsBlocked(decisions: Scope[]): string | undefined {
  if (decisions[0] === 'out_of_scope') return OUT_OF_SCOPE;
  return decisions.includes('in_scope') ? undefined : UNDECIDED;
}
