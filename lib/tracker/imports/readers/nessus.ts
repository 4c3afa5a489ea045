import { childNamed, childrenNamed, textOf, type XmlElement } from '../../../xml/element.ts';
import { severities } from '../../findings/severity.ts';
import type { Report, ReportedPort } from '../report.ts';
import { Collector, type Result } from './results/collector.ts';
import { evidence, prose, referenceItems } from './results/markdown.ts';
import { locationOf, openPort } from './results/places.ts';
import { field, fields, openReport, rootName } from './results/xml.ts';
import { scanTime } from './scan-time.ts';

const ROOT = 'NessusClientData_v2';

export function isNessus(head: string): boolean {
  return rootName(head) === ROOT;
}

function readPort({ attributes }: XmlElement): ReportedPort | undefined {
  const name = attributes.get('svc_name')?.trim().replace(/\?$/, '');
  const service = !name || name === 'general' || name === 'unknown' ? undefined : name;
  return openPort(attributes.get('port'), attributes.get('protocol'), service === 'www' ? 'http' : service);
}

type RuleTexts = Pick<Result, 'description' | 'remediation' | 'references'>;

/** A plugin says the same on every host, and making Markdown of that is most of the work of reading. */
type KnownTexts = Map<string | undefined, { written: (string | undefined)[]; texts: RuleTexts }>;

function readRuleTexts(item: XmlElement, rule: string | undefined, known: KnownTexts): RuleTexts {
  const written = [
    field(item, 'synopsis'),
    field(item, 'description'),
    field(item, 'cm:compliance-solution') ?? field(item, 'solution'),
    fields(item, 'cve').join('\n'),
    fields(item, 'see_also').join('\n'),
  ];
  const last = known.get(rule);
  if (last?.written.every((text, at) => text === written[at])) return last.texts;
  const [synopsis, description, solution, cves, links] = written;
  const texts = {
    description: prose(synopsis, description),
    remediation: solution === 'n/a' ? undefined : prose(solution),
    references: referenceItems(cves, links),
  };
  known.set(rule, { written, texts });
  return texts;
}

function readItem(item: XmlElement, known: KnownTexts): Omit<Result, 'location'> {
  const plugin = item.attributes.get('pluginID');
  // One plugin runs all the checks of a compliance audit.
  const check = field(item, 'cm:compliance-check-name');
  const rule = plugin && check ? `${plugin} ${check}` : plugin;
  return {
    rule,
    title: check ?? (item.attributes.get('pluginName') || field(item, 'plugin_name')),
    severity: severities[Number.parseInt(item.attributes.get('severity') ?? '', 10)],
    cvssVector: field(item, 'cvss3_vector'),
    cwes: fields(item, 'cwe'),
    evidence: evidence('Output', field(item, 'plugin_output') ?? field(item, 'cm:compliance-actual-value')),
    ...readRuleTexts(item, rule, known),
  };
}

function readHost(host: XmlElement, collector: Collector, known: KnownTexts): void {
  const properties = new Map(
    childrenNamed(childNamed(host, 'HostProperties'), 'tag').map((tag) => [
      tag.attributes.get('name'),
      textOf(tag).trim(),
    ]),
  );
  const target = host.attributes.get('name')?.trim() ?? '';
  const address = properties.get('host-ip');
  const sighting = { address, target, seenAt: scanTime(properties.get('HOST_END')) };
  // Several lines are several guesses, the best first.
  collector.addHost(host.line, { ...sighting, system: properties.get('operating-system')?.split('\n')[0] });

  for (const item of childrenNamed(host, 'ReportItem')) {
    const port = readPort(item);
    collector.addHost(host.line, { ...sighting, port });
    const location = locationOf(address || target, port);
    collector.addResult(item.line, { ...readItem(item, known), location, seenAt: sighting.seenAt });
  }
}

/** Reads a `.nessus` export, version 2. */
export async function readNessus(text: string): Promise<Report> {
  const records = openReport(text, 'Nessus', [ROOT]);
  const collector = new Collector();
  const known: KnownTexts = new Map();
  for await (const { element } of records.at(`${ROOT}/Report/ReportHost`))
    readHost(element, collector, known);
  return collector.report(records.cutLines);
}
