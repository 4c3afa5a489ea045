// Checks whose output names the scanned host. A certificate's names are not among them: many hosts share one.
import type { ReportedDetail } from '../scanner-report.ts';
import { nameDetails } from './host-details.ts';

const MAX_OUTPUT_LENGTH = 100_000;

const NETBIOS = /^[ \t]*(\S+) +=[ \t]+(?:This is the )?Computer name/gim;
const NTLM = /^[ \t]*(?:DNS|NetBIOS)[ _]Computer[ _]Name[ \t]*:[ \t]*(\S+)/gim;
const OPENVAS = '1.3.6.1.4.1.25623.1.0.';

/** By Nessus's plugin or OpenVAS's NVT. The group holds one name, or a line for each. */
const NAMES = new Map([
  ['10150', NETBIOS],
  ['12053', / resolves as (\S+)/g],
  ['35371', /host name is ?:\s+(\S+)/g],
  ['42410', NETBIOS],
  ['45410', /known by Nessus (?:is|are) ?:\s+((?:\S+ *\n? *)+)/g],
  ['46180', /^[ \t]*- (\S+)/gm],
  ['46215', /host ?name ['"]([^\s'"]+)['"]/gi],
  ['55472', /^[ \t]*Hostname ?: (\S+)/gm],
  ['108761', NTLM],
  ['166602', /^[ \t]*FQDN *: (\S+)/gm],
  [`${OPENVAS}10150`, NETBIOS],
  [`${OPENVAS}108449`, /^[ \t]*(?!Hostname\|)([^\s|]+)\|/gm],
  // Its other lists are of names that lead elsewhere, or nowhere.
  [`${OPENVAS}111010`, /additional and resolvable hostnames were detected:\s+((?:\S+ *\n? *)+)/g],
]);

export function namesInOutput(rule = '', output = ''): ReportedDetail[] {
  const pattern = NAMES.get(rule);
  if (!pattern) return [];
  return [...output.slice(0, MAX_OUTPUT_LENGTH).matchAll(pattern)]
    .flatMap(([, names = '']) => names.split(/\s+/))
    .flatMap((name) => nameDetails(name.replace(/\.$/, '')));
}
