// What Tenable's XML and CSV exports share, so that both give the same findings.
import { quote } from '../../../../core/refusal.ts';
import { toUrl } from '../../../../formats/text/url.ts';
import type { Severity } from '../../../findings/severity.ts';
import { hostOf, tryAssetValue } from '../../../values/asset-value.ts';
import type { ReportedDetail, ReportedPort } from '../../scanner-report.ts';
import { namesInOutput } from '../output-names.ts';
import type { ResultCollector, ScannerResult } from '../results/collector.ts';
import { decodeLetters } from '../results/html.ts';
import { evidence, joinParts, prose, referenceItems } from '../results/markdown.ts';
import { locationOf, webPort } from '../results/places.ts';
import { markdownWriteUp } from '../results/tool-markdown.ts';
import { writeUp } from '../results/write-up.ts';
import type { ComplianceCheck } from './compliance.ts';

export interface NessusHost {
  line: number;
  address: string | undefined;
  /** What the scan was aimed at. Web App Scanning gives a URL. */
  target: string;
  seenAt: string | undefined;
  details?: ReportedDetail[];
}

/** What a plugin says on every host. Lists have an entry on each line. */
interface PluginTexts {
  synopsis: string | undefined;
  description: string | undefined;
  solution: string | undefined;
  cves: string | undefined;
  /** Such as `CWE:79` or `CERT:288308`. */
  crossReferences: string | undefined;
  links: string | undefined;
  exploits: string | undefined;
  /** It is in CISA's catalog, which a cross-reference may say too. */
  knownExploited: boolean;
}

export interface NessusItem extends Pick<ScannerResult, 'title' | 'cvss'> {
  line: number;
  plugin: string | undefined;
  severity: Severity | undefined;
  port: ReportedPort | undefined;
  output: string | undefined;
  cwes: string[];
  texts: PluginTexts;
  check: ComplianceCheck | undefined;
}

const MAX_PAGE_SEARCH = 4000;

type RuleTexts = Pick<ScannerResult, 'description' | 'remediation' | 'references'>;

/** Whether the target is a host name, and not an address or a URL. */
export function isName(target: string): boolean {
  return !/^[\d.]*$|:/.test(target);
}

export function withService(port: ReportedPort | undefined, written?: string): ReportedPort | undefined {
  const name = written?.trim().replace(/\?$/, '');
  const service = !name || name === 'general' || name === 'unknown' ? undefined : name;
  return port && { ...port, service: service === 'www' ? 'http' : service };
}

/** `ways` are the frameworks and malware that are known to exploit it. */
export function describeExploits(
  available: boolean,
  ease: string | undefined,
  ways: string[],
): string | undefined {
  if (/^no exploit is required/i.test(ease ?? '')) return 'No exploit is required.';
  if (ways.length > 0) return `Exploits are available: ${ways.join(', ')}.`;
  return available || /^(?:exploits are )?available/i.test(ease ?? '')
    ? 'Exploits are available.'
    : undefined;
}

function pluginTexts(
  { synopsis, description, solution, cves, crossReferences, links, exploits, knownExploited }: PluginTexts,
  write: (text: string | undefined) => string,
): RuleTexts {
  const isListed = knownExploited || /^CISA-KNOWN-EXPLOITED/im.test(crossReferences ?? '');
  const listing = isListed ? 'CISA lists it among the Known Exploited Vulnerabilities.' : undefined;
  return {
    description: joinParts([write(synopsis), write(description), prose(exploits, listing)]),
    remediation: solution === 'n/a' ? undefined : write(solution),
    references: referenceItems(cves, links, crossReferences?.replace(/^CWE:.*/gm, '')),
  };
}

/** An audit's text is not wrapped, and is full of commands, so its line breaks are kept. */
function checkTexts({ rationale = '', solution = '', links, controls }: ComplianceCheck): RuleTexts {
  return {
    description: prose(decodeLetters(rationale)),
    remediation: solution === 'n/a' ? undefined : prose(decodeLetters(solution)),
    references: referenceItems(links, controls?.replaceAll('|', ' ').replaceAll(',', ', ')),
  };
}

function checkEvidence({ outcome, expected, actual }: ComplianceCheck, output: string | undefined): string {
  return joinParts([
    outcome === 'WARNING' ? 'Nessus could not decide this check, so it needs a review.' : '',
    evidence('Expected value', expected),
    evidence('Actual value', actual),
    output === actual ? '' : evidence('Output', output),
  ]);
}

/** Web App Scanning names the page only in its output: in the first line, or under the heading URL. */
function pageOf(site: string, output = ''): string {
  const start = output.trimStart().slice(0, MAX_PAGE_SEARCH);
  const line = /^URL:?\r?\n(?:-+\r?\n)?(.+)/m.exec(start)?.[1] ?? start.split('\n', 1)[0] ?? '';
  const [, quoted, bare] = /'(https?:\/\/\S+)'|(https?:\/\/[^\s"<>]*[^\s"<>.,;:)])/.exec(line) ?? [];
  const page = tryAssetValue(quoted ?? bare ?? '')?.value;
  return page && toUrl(page)?.hostname === toUrl(site)?.hostname ? page : site;
}

export class NessusItems {
  readonly #collector: ResultCollector;
  /** A plugin says the same on every host, and making Markdown of that is most of the work of reading. */
  readonly #known = new Map<string | undefined, { written: readonly unknown[]; texts: RuleTexts }>();

  constructor(collector: ResultCollector) {
    this.#collector = collector;
  }

  addHost({ line, target, ...host }: NessusHost, port?: ReportedPort): void {
    const isSite = target.includes('://');
    const place = isSite ? { target: hostOf(target), port: webPort(target) } : { target, port };
    this.#collector.addHost(line, { ...host, ...place });
  }

  add(host: NessusHost, { line, plugin, port, output, check, texts, ...item }: NessusItem): void {
    this.addHost({ ...host, details: [...(host.details ?? []), ...namesInOutput(plugin, output)] }, port);
    const atPort = locationOf(host.address || host.target, port);
    const site = host.target.includes('://') ? tryAssetValue(host.target)?.value : undefined;
    const result: ScannerResult = {
      ...item,
      ...(check ? checkTexts(check) : this.#textsOf(plugin, texts, site !== undefined)),
      rule: plugin && check?.name ? `${plugin} ${check.name}` : plugin,
      title: check?.name ?? item.title,
      location: site ? pageOf(site, output) : atPort,
      namedLocation: isName(host.target) ? locationOf(host.target, port) : undefined,
      seenAt: host.seenAt,
      cwes: [...item.cwes, ...(texts.crossReferences?.match(/(?<=^CWE:)\d+/gm) ?? [])],
      evidence: check ? checkEvidence(check, output) : evidence('Output', output),
    };
    if (site) result.former = { location: atPort };
    else if (check) result.former = { evidence: evidence('Output', output ?? check.actual) };

    if (check?.outcome === 'ERROR')
      this.#collector.warnings.add(
        line,
        `skipped the check ${quote(result.title ?? '')}, which could not be run`,
      );
    if (/^(?:PASSED|SKIPPED|ERROR)$/.test(check?.outcome ?? '')) this.#collector.addNonFinding(result);
    else this.#collector.addResult(line, result);
  }

  #textsOf(plugin: string | undefined, given: PluginTexts, isSite: boolean): RuleTexts {
    const written = [...Object.values(given), isSite];
    const last = this.#known.get(plugin);
    if (last?.written.every((text, at) => text === written[at])) return last.texts;
    const texts = pluginTexts(given, isSite ? markdownWriteUp : writeUp);
    const [id, known] = this.#collector.memory.keep([plugin, { written, texts }] as const);
    this.#known.set(id, known);
    return known.texts;
  }
}
