import { childNamed, childrenNamed, textOf, type XmlElement } from '../../../xml/element.ts';
import { severities } from '../../findings/severity.ts';
import type { Report, ReportedPort } from '../report.ts';
import { Collector, type Result } from './results/collector.ts';
import { evidence, joinParts, prose, referenceItems } from './results/markdown.ts';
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

function readItem(item: XmlElement, location: string): Result {
  const plugin = item.attributes.get('pluginID');
  // One plugin runs all the checks of a compliance audit.
  const check = field(item, 'cm:compliance-check-name');
  const solution = field(item, 'cm:compliance-solution') ?? field(item, 'solution');
  const output = field(item, 'plugin_output') ?? field(item, 'cm:compliance-actual-value');
  return {
    rule: plugin && check ? `${plugin} ${check}` : plugin,
    title: check ?? (item.attributes.get('pluginName') || field(item, 'plugin_name')),
    severity: severities[Number.parseInt(item.attributes.get('severity') ?? '', 10)],
    locations: [location],
    cvssVector: field(item, 'cvss3_vector'),
    cwes: fields(item, 'cwe'),
    description: prose(field(item, 'synopsis'), field(item, 'description')),
    reproduction: output && joinParts([prose(location), evidence('Output', output)]),
    remediation: solution === 'n/a' ? undefined : prose(solution),
    references: referenceItems(fields(item, 'cve').join('\n'), fields(item, 'see_also').join('\n')),
  };
}

function readHost(host: XmlElement, collector: Collector): void {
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
    collector.addResult(item.line, readItem(item, locationOf(address || target, port)));
  }
}

/** Reads a `.nessus` export, version 2. */
export async function readNessus(text: string): Promise<Report> {
  const records = openReport(text, 'Nessus', [ROOT]);
  const collector = new Collector();
  for await (const { element } of records.at(`${ROOT}/Report/ReportHost`)) readHost(element, collector);
  return collector.report(records.cutLines);
}
