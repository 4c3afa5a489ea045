// Nessus, Security Center, Vulnerability Management and Web App Scanning each name the columns in their own way.

import { quote } from '../../../../core/refusal.ts';
import { createYielder } from '../../../../core/time-slices.ts';
import type { CvssVersion } from '../../../findings/cvss/versions.ts';
import { type Severity, severities } from '../../../findings/severity.ts';
import { hostWithPort, tryAssetValue } from '../../../values/asset-value.ts';
import type { ScannerReport, Warnings } from '../../scanner-report.ts';
import { type CellReader, type CsvRows, type HeaderTest, portIn, wholeNumber } from '../csv.ts';
import { macDetails, nameDetails, systemDetails } from '../host-details.ts';
import type { ReportMemory } from '../memory.ts';
import { ResultCollector } from '../results/collector.ts';
import { checkedTime } from '../scan-time.ts';
import { type ComplianceCheck, checkIn } from './compliance.ts';
import {
  describeExploits,
  isName,
  type NessusHost,
  type NessusItem,
  NessusItems,
  withService,
} from './items.ts';

const PLUGIN = ['Plugin ID', 'Plugin', 'definition.id'];
const ADDRESS = [
  'IP Address',
  'asset.display_ipv4_address',
  'asset.ipv4_addresses',
  'asset.display_ipv6_address',
];
const TARGET = ['Host', 'asset.name'];
const NAME = ['DNS Name', 'FQDN', 'asset.display_fqdn'];
const OTHER_NAMES = ['asset.host_name', 'asset.name', 'NetBIOS Name', 'NetBios', 'asset.netbios_name'];
const SEVERITY = ['Severity', 'Risk', 'definition.severity', 'Risk Factor'];
const CVSS_COLUMNS = [
  cvssColumns('4.0'),
  cvssColumns('3.0'),
  // Before CVSS 3, the columns named no version.
  cvssColumns('2.0', ['CVSS Vector'], ['CVSS Base Score', 'CVSS']),
];
const EXPLOITED_BY: [label: string, ...columns: string[]][] = [
  ['Metasploit', 'Metasploit'],
  ['Core Impact', 'Core Impact', 'Core Exploits'],
  ['CANVAS', 'CANVAS'],
  ['D2 Elliot', 'D2 Elliot'],
  ['ExploitHub', 'ExploitHub'],
  ['malware', 'Exploited by Malware', 'definition.exploited_by_malware'],
  ['Nessus itself', 'Exploited by Nessus', 'definition.exploited_by_nessus'],
];
/** A compliance check has its outcome in place of a risk. */
const OTHER_RISKS = new Map<string, Severity>([
  ['none', 'info'],
  ['informational', 'info'],
  ['passed', 'info'],
  ['warning', 'medium'],
  ['failed', 'high'],
]);
/** Security Center numbers the checks of audits from here. */
const FIRST_AUDIT_PLUGIN = 1_000_000;
/** Its output is `192.0.2.1 resolves as www.example.com.` */
const RESOLUTION_PLUGIN = '12053';

export const isNessusHeader: HeaderTest = (has) => has(...PLUGIN) && has(...ADDRESS, ...TARGET, ...NAME);

function cvssColumns(
  version: CvssVersion,
  olderVector: string[] = [],
  olderScore: string[] = [],
): { version: CvssVersion; vector: string[]; score: string[] } {
  const [major] = version;
  const named = (part: string): string[] =>
    [`CVSS v${version}`, `CVSS V${major}`, `CVSS${major}`, `definition.cvss${major}`].map(
      (name) => `${name} ${part}`,
    );
  return {
    version,
    vector: [...named('Vector'), ...named('Base Vector'), ...olderVector],
    score: [...named('Base Score'), ...olderScore],
  };
}

function isTrue(text = ''): boolean {
  return /^(?:true|yes)$/i.test(text);
}

function asLines(list = ''): string {
  return list.replace(/[,;] */g, '\n');
}

function readSeverity(cell: CellReader): Severity | undefined {
  const written = cell(...SEVERITY)?.toLowerCase() ?? '';
  return (
    severities.find((name, level) => written === name || wholeNumber(written) === `${level}`) ??
    OTHER_RISKS.get(written)
  );
}

function readHost(cell: CellReader, line: number, warnings: Warnings): NessusHost {
  const address = cell(...ADDRESS)?.split(/[,\s]/, 1)[0];
  const host = cell('Host') ?? address ?? cell(...NAME, ...TARGET) ?? '';
  const [scheme, port = ''] = [cell('Protocol')?.toLowerCase(), wholeNumber(cell('Port'))];
  // Web App Scanning has a scheme for a protocol.
  const isSite = (scheme === 'http' || scheme === 'https') && host !== '' && !host.includes('://');
  return {
    line,
    address,
    target: isSite ? `${scheme}://${hostWithPort(host, port === '0' ? '' : port)}/` : host,
    seenAt: checkedTime(cell('Host End', 'Last Observed', 'Last Found', 'last_seen'), line, warnings),
    details: [
      ...nameDetails(cell(...NAME), ...OTHER_NAMES.map((column) => cell(column))),
      ...macDetails(cell('MAC Address', 'asset.display_mac_address')),
      ...systemDetails(cell('OS', 'asset.operating_system')),
    ],
  };
}

function readCheck(
  cell: CellReader,
  { plugin, texts, output = '' }: Omit<NessusItem, 'check'>,
): ComplianceCheck | undefined {
  const { description, solution, links } = texts;
  const described = checkIn(description);
  if (described)
    return { ...described, solution: described.solution ?? solution, links: described.links ?? links };
  const stated =
    Number(plugin) >= FIRST_AUDIT_PLUGIN ? /(?:Result: |compliance-result>)(\w+)/.exec(output) : null;
  const outcome = (stated?.[1] ?? cell('Risk') ?? '').toUpperCase();
  if (!/^(?:PASSED|FAILED|WARNING|ERROR|SKIPPED)$/.test(outcome)) return undefined;
  return { name: undefined, outcome, rationale: description, solution, links };
}

function readItem(cell: CellReader, line: number, warnings: Warnings): NessusItem {
  const ways = EXPLOITED_BY.filter(([, ...columns]) => isTrue(cell(...columns))).map(([label]) => label);
  const frameworks = cell('Exploit Frameworks');
  const item = {
    line,
    plugin: wholeNumber(cell(...PLUGIN)),
    title: cell('Plugin Name', 'Name', 'definition.name'),
    severity: readSeverity(cell),
    port: withService(portIn(cell('Port'), cell('Protocol'), line, warnings), cell('Service')),
    cvss: CVSS_COLUMNS.map(({ version, vector, score }) => ({
      version,
      vector: cell(...vector),
      score: cell(...score),
    })),
    cwes: cell('CWE', 'definition.cwe')?.match(/\d+/g) ?? [],
    output: cell('Plugin Output', 'Plugin Text', 'output')?.replace(/^Plugin Output:/, ''),
    texts: {
      synopsis: cell('Synopsis', 'definition.synopsis'),
      description: cell('Description', 'definition.description'),
      solution: cell('Solution', 'Steps to Remediate', 'definition.solution'),
      cves: asLines(cell('CVE', 'definition.cve')),
      crossReferences: asLines(cell('XREF', 'Cross References')).replaceAll(' #', ':'),
      links: cell('See Also', 'definition.see_also')?.replace(/, ?(?=https?:)/g, '\n'),
      exploits: describeExploits(
        isTrue(cell('Exploit?', 'Exploit Available')),
        cell('Exploit Ease', 'definition.exploitability_ease'),
        frameworks ? [frameworks, ...ways] : ways,
      ),
      knownExploited: /\d|^(?:true|yes)$/i.test(
        cell('CISA Known Exploited', 'CISA KEV', 'CISA KEV Due Date') ?? '',
      ),
    },
  };
  // Without a score, the collector warns.
  if (
    !item.severity &&
    item.cvss.some(({ vector, score }) => vector || Number.parseFloat(score ?? '') > 0) &&
    cell(...SEVERITY)
  )
    warnings.add(
      line,
      `the severity ${quote(cell(...SEVERITY) ?? '')} cannot be read, so the CVSS score decides`,
    );
  return { ...item, check: readCheck(cell, item) };
}

function addressIn({ plugin, output = '' }: NessusItem): string | undefined {
  const written = plugin === RESOLUTION_PLUGIN && /^(\S+) resolves as /.exec(output.trim())?.[1];
  return written ? tryAssetValue(written, 'ip')?.value : undefined;
}

export async function readNessusCsv(rows: CsvRows, memory: ReportMemory): Promise<ScannerReport> {
  const collector = new ResultCollector(memory);
  const items = new NessusItems(collector);
  const { warnings } = collector;
  // A host that was scanned by name has its address in one row, which may be its last.
  const named: [NessusHost, NessusItem][] = [];
  const addresses = new Map<string, Set<string>>();
  for await (const { cell, line } of rows.read(warnings, 'plugin ID', (row) => wholeNumber(row(...PLUGIN)))) {
    if (cell('Vulnerability State', 'state')?.toLowerCase() === 'fixed') {
      warnings.add(line, 'skipped a result that is marked as fixed');
      continue;
    }
    const [host, item] = [readHost(cell, line, warnings), readItem(cell, line, warnings)];
    if (host.address || !isName(host.target)) items.add(host, item);
    else named.push(memory.keep([host, item]));
    const address = addressIn(item);
    if (address)
      addresses.set(memory.keep(host.target), (addresses.get(host.target) ?? new Set<string>()).add(address));
  }
  const yieldIfDue = createYielder();
  for (const [host, item] of named) {
    const [address, another] = addresses.get(host.target) ?? [];
    items.add(another ? host : { ...host, address }, item);
    await yieldIfDue();
  }
  return collector.report(rows.cutLines);
}
