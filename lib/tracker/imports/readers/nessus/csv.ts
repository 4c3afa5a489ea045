// Nessus, Security Center, Vulnerability Management and Web App Scanning each name the columns in their own way.
import { hostWithPort } from '../../../assets/values.ts';
import { type Severity, severities } from '../../../findings/severity.ts';
import type { Report } from '../../report.ts';
import { type Cell, type CsvRows, type HeaderTest, wholeNumber } from '../csv.ts';
import { macDetails, nameDetails, systemDetails } from '../host-details.ts';
import { Collector } from '../results/collector.ts';
import { scanTime } from '../scan-time.ts';
import { type Check, checkIn } from './compliance.ts';
import { describeExploits, type Host, type Item, NessusItems, nessusPort } from './items.ts';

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

export const isNessusHeader: HeaderTest = (has) => has(...PLUGIN) && has(...ADDRESS, ...TARGET, ...NAME);

function isTrue(text = ''): boolean {
  return /^(?:true|yes)$/i.test(text);
}

function asLines(list = ''): string {
  return list.replace(/[,;] */g, '\n');
}

function readSeverity(cell: Cell): Severity | undefined {
  const written = cell('Severity', 'Risk', 'definition.severity', 'Risk Factor')?.toLowerCase() ?? '';
  return (
    severities.find((name, level) => written === name || wholeNumber(written) === `${level}`) ??
    OTHER_RISKS.get(written)
  );
}

function readHost(cell: Cell, line: number): Host {
  const address = cell(...ADDRESS)?.split(/[,\s]/, 1)[0];
  const host = cell('Host') ?? address ?? cell(...NAME, ...TARGET) ?? '';
  const [scheme, port = ''] = [cell('Protocol')?.toLowerCase(), wholeNumber(cell('Port'))];
  // Web App Scanning has a scheme for a protocol.
  const isSite = (scheme === 'http' || scheme === 'https') && host !== '' && !host.includes('://');
  return {
    line,
    address,
    target: isSite ? `${scheme}://${hostWithPort(host, port === '0' ? '' : port)}/` : host,
    seenAt: scanTime(cell('Host End', 'Last Observed', 'Last Found', 'last_seen')),
    details: [
      ...nameDetails(cell(...NAME), ...OTHER_NAMES.map((column) => cell(column))),
      ...macDetails(cell('MAC Address', 'asset.display_mac_address')),
      ...systemDetails(cell('OS', 'asset.operating_system')),
    ],
  };
}

function readCheck(cell: Cell, { plugin, texts, output = '' }: Omit<Item, 'check'>): Check | undefined {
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

function readItem(cell: Cell, line: number): Item {
  const ways = EXPLOITED_BY.filter(([, ...columns]) => isTrue(cell(...columns))).map(([label]) => label);
  const frameworks = cell('Exploit Frameworks');
  const item = {
    line,
    plugin: wholeNumber(cell(...PLUGIN)),
    title: cell('Plugin Name', 'Name', 'definition.name'),
    severity: readSeverity(cell),
    port: nessusPort(wholeNumber(cell('Port')), cell('Protocol') ?? 'tcp', cell('Service')),
    cvssVector: cell('CVSS V3 Vector', 'CVSS3 Vector', 'definition.cvss3.base_vector'),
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
    },
  };
  return { ...item, check: readCheck(cell, item) };
}

export async function readNessusCsv(rows: CsvRows): Promise<Report> {
  const collector = new Collector();
  const items = new NessusItems(collector);
  for await (const { cell, line } of rows.read(collector.warnings, 'plugin ID', (row) =>
    wholeNumber(row(...PLUGIN)),
  )) {
    if (cell('Vulnerability State', 'state')?.toLowerCase() === 'fixed')
      collector.warnings.add(line, 'skipped a result that is marked as fixed');
    else items.add(readHost(cell, line), readItem(cell, line));
  }
  return collector.report(rows.cutLines);
}
