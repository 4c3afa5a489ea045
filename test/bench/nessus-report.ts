// The proportions are those of real network scans: about 42 items on 14 ports a host, most of them
// informational, nine in ten with output, which is mostly a line or two and now and then many kilobytes.
import { nthAddress } from './scale.ts';

const PLUGINS = 400;
/** The first plugins only inform, and fire most often. */
const INFORMING_PLUGINS = 120;
const PORTS_EACH = 14;
const ITEMS_EACH = 42;
const RISKS = ['None', 'Low', 'Medium', 'High', 'Critical'];
const PORTS = [21, 22, 25, 53, 80, 111, 135, 139, 389, 443, 445, 636, 1433, 3306, 3389, 5432, 8080, 8443];
const WORDS = `the remote service accepts a request that names an older cipher and answers with its version
  so anyone on this network can read settings which should stay private until you install newer packages
  certificate handshake module header session listener account policy library daemon banner`.split(/\s+/);

/** A whole number below the bound. */
type Random = (bound: number) => number;

interface Plugin {
  attributes: string;
  /** The elements that every item of the plugin repeats. */
  writeUp: string;
  outputLength: number;
}

export interface NessusReport {
  text: string;
  hosts: number;
  items: number;
  plugins: number;
}

/** Seeded, so that every run imports the same file. */
function randomNumbers(): Random {
  let state = 1;
  return (bound) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % bound;
  };
}

function prose(random: Random, length: number): string {
  let text = 'Here';
  for (let count = 1; text.length < length; count++)
    text += (count % 11 === 0 ? '\n' : ' ') + WORDS[random(WORDS.length)];
  return `${text}.`;
}

/** Of twenty plugins, two print nothing, and one prints a long listing. */
const OUTPUT_LENGTHS = [
  0, 0, 40, 40, 50, 60, 60, 70, 80, 80, 90, 120, 200, 300, 400, 600, 800, 1000, 1500, 9000,
];

function pluginOf(random: Random, n: number): Plugin {
  const severity = n < INFORMING_PLUGINS ? 0 : [1, 2, 2, 2, 3, 3, 4][n % 7];
  const name = `${prose(random, 30).slice(5, -1)} ${n}`;
  const rating: [string, string][] = [
    ['cvss3_vector', `CVSS:3.0/AV:N/AC:L/PR:N/UI:N/S:U/C:${severity > 2 ? 'H' : 'L'}/I:N/A:N`],
    ['cvss_vector', 'CVSS2#AV:N/AC:L/Au:N/C:P/I:N/A:N'],
    ...Array.from({ length: random(7) }, (_, at): [string, string] => [
      'cve',
      `CVE-2099-${1000 + n * 7 + at}`,
    ]),
    ['cwe', String(20 + random(300))],
    ['see_also', `https://advisories.example/${n}\nhttps://vendor.example/releases/${n}/notes`],
  ];
  const elements: [string, string][] = [
    ['description', prose(random, severity ? 250 + random(1100) : 100 + random(400))],
    ['fname', `generated_check_${n}.nasl`],
    ['plugin_modification_date', '2024/03/01'],
    ['plugin_name', name],
    ['plugin_publication_date', '2019/06/01'],
    ['plugin_type', 'remote'],
    ['risk_factor', RISKS[severity]],
    ['script_version', '1.20'],
    ['solution', severity ? prose(random, 40 + random(160)) : 'n/a'],
    ['synopsis', prose(random, 40 + random(40))],
    ...(severity ? rating : []),
  ];
  return {
    attributes: `severity="${severity}" pluginID="${10_000 + n}" pluginName="${name}" pluginFamily="General"`,
    writeUp: elements.map(([tag, text]) => `<${tag}>${text}</${tag}>\n`).join(''),
    outputLength: OUTPUT_LENGTHS[(n * 7 + 3) % OUTPUT_LENGTHS.length],
  };
}

function itemOf(random: Random, plugin: Plugin, address: string, port: number): string {
  // No two outputs are alike, so that storing equal text once gains nothing.
  const output = plugin.outputLength
    ? `<plugin_output>${address} &gt; ${prose(random, plugin.outputLength - 20)}</plugin_output>\n`
    : '';
  const service = port === 0 ? 'general' : port % 80 === 0 ? 'www' : 'unknown';
  return `<ReportItem port="${port}" svc_name="${service}" protocol="tcp" ${plugin.attributes}>
${plugin.writeUp}${output}</ReportItem>\n`;
}

/** One item in eight is a flaw. The lower of two draws makes some plugins far more common than others. */
function drawPlugin(random: Random): number {
  const [first, count] =
    random(8) === 0 ? [INFORMING_PLUGINS, PLUGINS - INFORMING_PLUGINS] : [0, INFORMING_PLUGINS];
  return first + Math.min(random(count), random(count));
}

function hostOf(random: Random, plugins: Plugin[], n: number, used: Set<number>): string {
  const address = nthAddress(n + 1);
  const firstPort = random(PORTS.length);
  const items = new Map<string, string>();
  while (items.size < ITEMS_EACH) {
    const slot = items.size % (PORTS_EACH + 4);
    const port = slot < PORTS_EACH ? PORTS[(firstPort + slot) % PORTS.length] : 0;
    const plugin = drawPlugin(random);
    used.add(plugin);
    items.set(`${plugin} ${port}`, itemOf(random, plugins[plugin], address, port));
  }
  return `<ReportHost name="${address}"><HostProperties>
<tag name="HOST_END">Mon Mar  4 10:20:00 2024</tag>
<tag name="operating-system">Linux Kernel 5.${n % 16}</tag>
<tag name="host-ip">${address}</tag>
<tag name="host-fqdn">host-${n}.bench.example</tag>
<tag name="HOST_START">Mon Mar  4 10:00:00 2024</tag>
</HostProperties>
${[...items.values()].join('')}</ReportHost>\n`;
}

/** A `.nessus` export with as many hosts as it takes to reach this size. */
export function nessusReport(bytes: number): NessusReport {
  const random = randomNumbers();
  const plugins = Array.from({ length: PLUGINS }, (_, n) => pluginOf(random, n));
  const used = new Set<number>();
  let text = '<?xml version="1.0" ?>\n<NessusClientData_v2>\n<Report name="Benchmark">\n';
  let hosts = 0;
  while (text.length < bytes) text += hostOf(random, plugins, hosts++, used);
  text += '</Report>\n</NessusClientData_v2>\n';
  return { text, hosts, items: hosts * ITEMS_EACH, plugins: used.size };
}
