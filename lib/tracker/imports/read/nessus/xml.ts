import { createYielder } from '../../../../core/time-slices.ts';
import { childNamed, childrenNamed, textOf, type XmlElement } from '../../../../formats/xml/element.ts';
import { severities } from '../../../findings/severity.ts';
import type { ScannerReport, Warnings } from '../../scanner-report.ts';
import { macDetails, nameDetails, systemDetails } from '../host-details.ts';
import type { Reading } from '../reading.ts';
import { ResultCollector } from '../results/collector.ts';
import { openPort } from '../results/places.ts';
import { field, fields, openReport } from '../results/xml.ts';
import { checkedTime, scanTime } from '../scan-time.ts';
import { type ComplianceCheck, checkIn } from './compliance.ts';
import { describeExploits, type NessusHost, type NessusItem, NessusItems, withService } from './items.ts';

export const NESSUS_ROOT = 'NessusClientData_v2';

const NAME_TAGS = ['host-fqdn', 'host-rdns', 'hostname', 'netbios-name'];
const CVSS_TAGS = [
  ['4.0', 'cvss4'],
  ['3.0', 'cvss3'],
  ['2.0', 'cvss'],
] as const;
const EXPLOITED_BY: [label: string, flag: string, name?: string][] = [
  ['Metasploit', 'exploit_framework_metasploit', 'metasploit_name'],
  ['Core Impact', 'exploit_framework_core'],
  ['CANVAS', 'exploit_framework_canvas', 'canvas_package'],
  ['D2 Elliot', 'exploit_framework_d2_elliot', 'd2_elliot_name'],
  ['ExploitHub', 'exploit_framework_exploithub'],
  ['malware', 'exploited_by_malware'],
  ['Nessus itself', 'exploited_by_nessus'],
];

function readExploits(item: XmlElement): string | undefined {
  const [available, ease] = [field(item, 'exploit_available'), field(item, 'exploitability_ease')];
  const ways = EXPLOITED_BY.filter(([, flag]) => field(item, flag) === 'true').map(([label, , name]) => {
    const module = name && field(item, name);
    return module ? `${label} (${module})` : label;
  });
  return describeExploits(available === 'true', ease, ways);
}

function readCheck(item: XmlElement): ComplianceCheck | undefined {
  const part = (name: string): string | undefined => field(item, `cm:compliance-${name}`);
  const [name, outcome] = [part('check-name'), part('result')?.toUpperCase()];
  if (!name && !outcome) return undefined;
  const description = field(item, 'description');
  const described = checkIn(description);
  return {
    name,
    outcome: outcome ?? described?.outcome,
    rationale: part('info') ?? (described ? described.rationale : description),
    solution: part('solution') ?? described?.solution ?? field(item, 'solution'),
    links: part('see-also') ?? described?.links ?? field(item, 'see_also'),
    controls: part('reference') ?? described?.controls,
    expected: part('policy-value') ?? described?.expected,
    actual: part('actual-value') ?? described?.actual,
  };
}

function readItem(item: XmlElement): NessusItem {
  const attribute = (name: string): string | undefined => item.attributes.get(name);
  return {
    line: item.line,
    plugin: attribute('pluginID'),
    title: attribute('pluginName') || field(item, 'plugin_name'),
    severity: severities[Number.parseInt(attribute('severity') ?? '', 10)],
    port: withService(openPort(attribute('port'), attribute('protocol')), attribute('svc_name')),
    cvss: CVSS_TAGS.map(([version, tag]) => ({
      version,
      vector: field(item, `${tag}_vector`),
      score: field(item, `${tag}_base_score`),
    })),
    cwes: fields(item, 'cwe'),
    output: field(item, 'plugin_output'),
    check: readCheck(item),
    texts: {
      synopsis: field(item, 'synopsis'),
      description: field(item, 'description'),
      solution: field(item, 'solution'),
      cves: fields(item, 'cve').join('\n'),
      crossReferences: fields(item, 'xref').join('\n'),
      links: fields(item, 'see_also').join('\n'),
      exploits: readExploits(item),
      knownExploited: field(item, 'cisa-known-exploited') !== undefined,
    },
  };
}

function readHost(host: XmlElement, warnings: Warnings): NessusHost {
  const tags = new Map(
    childrenNamed(childNamed(host, 'HostProperties'), 'tag').map((tag) => [
      tag.attributes.get('name'),
      textOf(tag).trim(),
    ]),
  );
  // This tag holds JSON that lists each name that Nessus found, and its source.
  const further = tags.get('host-fqdns')?.match(/(?<="FQDN": ?")[^"]+/g) ?? [];
  return {
    line: host.line,
    address: tags.get('host-ip'),
    target: host.attributes.get('name')?.trim() ?? '',
    // HOST_END is the scanner's local time, and names no zone.
    seenAt:
      scanTime(tags.get('HOST_END_TIMESTAMP')) ?? checkedTime(tags.get('HOST_END'), host.line, warnings),
    details: [
      ...[...NAME_TAGS.map((name) => tags.get(name)), ...further].flatMap((name) => nameDetails(name)),
      ...macDetails(tags.get('mac-address')),
      ...systemDetails(tags.get('operating-system')),
    ],
  };
}

/** Reads a `.nessus` export, version 2. */
export async function readNessusXml({ window, memory }: Reading): Promise<ScannerReport> {
  const records = await openReport(window, 'Nessus', [NESSUS_ROOT]);
  const collector = new ResultCollector(memory);
  const items = new NessusItems(collector);
  const yieldIfDue = createYielder();
  for await (const { element } of records.at(`${NESSUS_ROOT}/Report/ReportHost`)) {
    const { details, ...host } = readHost(element, collector.warnings);
    items.addHost({ ...host, details });
    for (const item of childrenNamed(element, 'ReportItem')) {
      items.add(host, readItem(item));
      await yieldIfDue();
    }
  }
  return collector.report(records.cutLines);
}
