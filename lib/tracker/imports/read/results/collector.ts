import { quote } from '../../../../core/refusal.ts';
import { MAX_LOCATION_LENGTH, MAX_TITLE_LENGTH } from '../../../findings/schemas.ts';
import { type Severity, severityOf } from '../../../findings/severity.ts';
import type { NameAddress } from '../../../scope/name-addresses.ts';
import { tryAssetValue } from '../../../values/asset-value.ts';
import {
  type MentionedHost,
  type ReportedDetail,
  type ReportedFinding,
  type ReportedHost,
  type ReportedPort,
  type ScannerReport,
  Warnings,
} from '../../scanner-report.ts';
import type { ReportMemory } from '../memory.ts';
import { CvssChooser, type StatedCvss } from './cvss.ts';
import { decodeLetters } from './html.ts';
import { oneLine } from './markdown.ts';

const MAX_RULE_LENGTH = 500;
const MAX_CWES = 20;

/** One result as its reader found it. The long texts are already Markdown. */
export interface ScannerResult
  extends Omit<ReportedFinding, 'rule' | 'title' | 'severity' | 'cwe' | 'cvssVector' | 'cvssScore'> {
  rule: string | undefined;
  title: string | undefined;
  /** Undefined if the tool's label is missing or unknown. */
  severity: Severity | undefined;
  /** Such as `79` or `cwe-79`. */
  cwes?: (string | undefined)[];
  cvss?: StatedCvss[];
}

export interface HostSighting {
  address?: string;
  /** The host that the scan was aimed at, which may be the address itself. */
  target?: string;
  port?: ReportedPort;
  seenAt: string | undefined;
  details?: ReportedDetail[];
}

function canonicalLocation(written: string): string {
  const place = oneLine(written, MAX_LOCATION_LENGTH);
  return (place.includes('://') && tryAssetValue(place)?.value) || place;
}

function identityOf({
  rule,
  location,
  former,
}: ScannerResult): Pick<ReportedFinding, 'rule' | 'location' | 'former'> {
  return {
    rule: oneLine(rule, MAX_RULE_LENGTH),
    location: canonicalLocation(location),
    former: former?.location ? { ...former, location: canonicalLocation(former.location) } : former,
  };
}

function readCwes(written: ScannerResult['cwes'] = []): string {
  // ZAP writes 0 or -1 for none.
  const numbers = written.flatMap((cwe) => /^(?:cwe-)?([1-9]\d{0,5})$/i.exec(cwe ?? '')?.[1] ?? []);
  return [...new Set(numbers.map((number) => `CWE-${number}`))].slice(0, MAX_CWES).join(', ');
}

/** Gathers the results of a vulnerability scanner, and applies the rules that all such formats share. */
export class ResultCollector {
  readonly warnings = new Warnings();
  readonly memory: ReportMemory;
  readonly #findings: ReportedFinding[] = [];
  readonly #nonFindings: NonNullable<ScannerReport['nonFindings']> = [];
  readonly #mentioned = new Map<string, MentionedHost>();
  readonly #ties = new Map<string, NameAddress>();
  readonly #hosts = new Map<string, ReportedHost>();
  /** The key in `#hosts` for each way in which a host is written. */
  readonly #keys = new Map<string, string | undefined>();
  /** The ports and details that the hosts have already. */
  readonly #known = new Set<string>();
  readonly #cvss = new CvssChooser(this.warnings);
  /** A rule's results mostly have the same references, and then share one list. */
  readonly #references = new Map<string, string[]>();

  constructor(memory: ReportMemory) {
    this.memory = memory;
  }

  /** `path` locates the result in warnings where a line number is no help, as in JSON. */
  addResult(line: number, { cwes, cvss = [], references, ...result }: ScannerResult, path?: string): void {
    const { rule, location, former } = identityOf(result);
    if (!rule || !location) {
      const skipped = rule ? `a result of ${quote(rule)} that names no host` : 'a result that names no rule';
      this.warnings.add(line, `skipped ${skipped}${path ? ` (${path})` : ''}`);
      return;
    }
    const scored = this.#cvss.choose(line, rule, cvss, result.severity);
    const severity = result.severity ?? (scored && severityOf(scored.score));
    if (!severity) this.warnings.add(line, `${quote(rule)} has no known severity, so it counts as info`);
    const finding: ReportedFinding = this.memory.keep({
      ...result,
      rule,
      former,
      match: result.match && oneLine(result.match, MAX_RULE_LENGTH),
      title: oneLine(decodeLetters(result.title ?? ''), MAX_TITLE_LENGTH) || rule,
      severity: severity ?? 'info',
      location,
      cvssVector: scored?.vector ?? undefined,
      cvssScore: scored?.score,
      cwe: readCwes(cwes),
      references: undefined,
    });
    finding.references = references && this.#keepReferences(finding.rule, references);
    this.#findings.push(finding);
  }

  addNonFinding(result: ScannerResult): void {
    this.#nonFindings.push(this.memory.keep({ ...identityOf(result), evidence: result.evidence }));
  }

  mention(mentioned: MentionedHost): void {
    const key = `${mentioned.host} ${mentioned.thirdParty}`;
    if (!this.#mentioned.has(key)) this.#mentioned.set(key, this.memory.keep(mentioned));
  }

  tie(name: string, address: string): void {
    const key = `${name} ${address}`;
    if (!this.#ties.has(key)) this.#ties.set(key, this.memory.keep({ name, address }));
  }

  addHost(line: number, sighting: HostSighting): void {
    const { address = '', target = '', port, details = [] } = sighting;
    // Most results are on a host that has been read before, and reading its names is slow.
    const written = `${address} ${target}`;
    if (!this.#keys.has(written)) this.#keys.set(this.memory.keep(written), this.#openHost(line, sighting));
    const key = this.#keys.get(written) ?? '';
    const host = this.#hosts.get(key);
    if (!host) return;
    if (port && this.#isNew(`${key} ${port.port}/${port.protocol}`)) host.ports.push(this.memory.keep(port));
    for (const detail of details)
      if (detail.value !== host.address && this.#isNew(`${key} ${detail.kind} ${detail.value}`))
        host.details.push(this.memory.keep(detail));
  }

  report(cutLines: number[] = []): ScannerReport {
    // Kept apart from other warnings, so that their limit never hides that a report is partial.
    const cuts = new Warnings();
    for (const line of cutLines) cuts.add(line, 'the report is cut short; only complete records were read');
    return {
      hosts: [...this.#hosts.values()],
      mentioned: [...this.#mentioned.values()],
      ties: [...this.#ties.values()],
      findings: this.#findings,
      nonFindings: this.#nonFindings,
      warnings: [...cuts.list(), ...this.#cvss.summary(), ...this.warnings.list()],
    };
  }

  #keepReferences(rule: string, references: string[]): string[] {
    const last = this.#references.get(rule);
    if (last?.length === references.length && last.every((item, at) => item === references[at])) return last;
    const kept = this.memory.keep(references);
    this.#references.set(rule, kept);
    return kept;
  }

  #isNew(fact: string): boolean {
    return this.#known.size < this.#known.add(fact).size;
  }

  #openHost(line: number, { address: given = '', target = '', seenAt }: HostSighting): string | undefined {
    // Without a usable address the target still is a host. With neither, the address is warned of later.
    const address = tryAssetValue(given)?.host ?? tryAssetValue(target)?.host ?? given;
    if (!address) return undefined;
    const name = tryAssetValue(target, 'domain')?.value;
    // Names that share an address each keep their own ports.
    const key = `${address} ${name}`;
    if (this.#hosts.has(key)) return key;
    const host: ReportedHost = {
      address: oneLine(address, MAX_RULE_LENGTH),
      byName: tryAssetValue(address, 'domain') !== undefined,
      line,
      reachable: true,
      seenAt,
      targetNames: name && name !== address ? [name] : [],
      details: [],
      ports: [],
      timedOut: false,
    };
    this.#hosts.set(key, this.memory.keep(host));
    return key;
  }
}
