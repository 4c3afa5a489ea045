import { ALL_PORTS, COMMON_PORTS, COMMON_UDP_PORTS, PROBE_PORTS, USUAL_PORTS } from './ports.ts';
import {
  FIRST_PIECE_SECONDS,
  PORT_SCAN_TIMEOUT_SECONDS,
  type RunSpec,
  type ScanTool,
  withTargets,
} from './tool.ts';

const VERSION_PROFILES = ['services', 'full'];
/** For one UDP probe nmap sends every payload that it has for the port, and counts them as one packet. */
const MOST_UDP_PAYLOADS = 4;
/** Probes a second at the slow timings, from T0 to T2. */
const SLOW_RATES = [1 / 300, 1 / 15, 2.5];
/** Where nmap paces itself, a first piece has at most every port of one address, and at most a /24. */
const FIRST_PIECE = { probes: 65_536, addresses: 256 };

/**
 * The scripts that may run with `-sV`. Each asks the port that was found open what it is, and nothing else.
 * nmap's own `version` category also subscribes to MQTT topics, tries a password, attaches to debuggers,
 * reads configurations and opens sessions with industrial controllers.
 */
const IDENTIFYING_SCRIPTS = [
  'amqp-info',
  'cccam-version',
  'docker-version',
  'drda-info',
  'fingerprint-strings',
  'http-server-header',
  'https-redirect',
  'oracle-tns-version',
  'pptp-version',
  'rpc-grind',
  'skypev2-version',
  'vmware-version',
  'weblogic-t3-info',
];

/**
 * `-sV` runs the whole category whatever `--script` says. With `--datadir .` nmap takes this index of
 * scripts in place of its own, and still finds every other file where it was installed.
 */
const SCRIPT_INDEX = {
  'scripts/script.db': IDENTIFYING_SCRIPTS.map(
    (name) => `Entry { filename = "${name}.nse", categories = { "version" } }\n`,
  ).join(''),
};

function probeRate({ rate = Infinity, timing = 3 }: RunSpec['options']): number {
  return Math.min(rate, SLOW_RATES[timing] ?? Infinity);
}

/**
 * `--max-rate` alone is an average: after waiting for silent hosts, nmap catches up in one burst.
 * The same `--min-rate` keeps it from falling behind.
 */
function rateFlags(profile: string, options: RunSpec['options']): string[] {
  if (options.rate === undefined) return [];
  const rate = profile === 'udp' ? Math.floor(options.rate / MOST_UDP_PAYLOADS) : options.rate;
  const text = `${Number(probeRate({ ...options, rate }).toFixed(4))}`;
  return ['--min-rate', text, '--max-rate', text];
}

/** Probes are always named or off: nmap's defaults use ports 80 and 443, which may be excluded. */
function scanFlags(profile: string, ports: string): string[] {
  if (profile === 'discovery') return ['-sn', '-PE', `-PS${ports}`];
  if (profile === 'udp') return ['-Pn', '-sU', '-p', ports];
  return [
    '-Pn',
    '-sT',
    ...(VERSION_PROFILES.includes(profile) ? ['-sV', '--datadir', '.'] : []),
    '-p',
    ports,
  ];
}

export const nmap: ScanTool = {
  takes: 'addresses',
  profiles: {
    discovery: { description: 'Finds the hosts that are up', stage: 'discovery', ports: PROBE_PORTS },
    quick: { description: 'Common TCP ports', stage: 'ports', ports: COMMON_PORTS },
    services: {
      description: 'TCP ports up to 1024 and common higher ones, with service versions',
      stage: 'services',
      ports: USUAL_PORTS,
    },
    full: { description: 'Every TCP port, with service versions', stage: 'services', ports: ALL_PORTS },
    udp: { description: 'Common UDP ports; needs root', ports: COMMON_UDP_PORTS },
  },
  defaultProfile: 'services',
  options: ['ports', 'rate', 'timing', 'timeout'],
  format: 'nmap',
  versionArgs: ['--version'],
  readVersion: (text) => /Nmap version (\d[\w.-]*)/.exec(text)?.[1],
  defaultTimeoutSeconds: PORT_SCAN_TIMEOUT_SECONDS,
  graceMs: 2000,
  whyRateFails(profile, rate) {
    if (VERSION_PROFILES.includes(profile))
      return 'version detection ignores it. Use the profile quick, which holds a rate and takes any ports';
    if (profile === 'udp' && rate < MOST_UDP_PAYLOADS)
      return `it sends up to ${MOST_UDP_PAYLOADS} packets to a port at once. Give a rate of at least ${MOST_UDP_PAYLOADS}, or use the profile quick for TCP`;
    return undefined;
  },
  firstPiece: (options, portCount) =>
    Math.min(probeRate(options) * FIRST_PIECE_SECONDS, FIRST_PIECE.probes, FIRST_PIECE.addresses * portCount),
  command({ profile, options, targets, ipv6, ports }) {
    const { timing } = options;
    const args = [
      ...(ipv6 ? ['-6'] : []),
      '-n',
      ...scanFlags(profile, ports),
      ...(timing === undefined ? [] : [`-T${timing}`]),
      ...rateFlags(profile, options),
      ...['--noninteractive', '--no-stylesheet', '-oX', '-'],
    ];
    const command = withTargets(args, targets, ['--', ...targets], '-iL');
    if (!VERSION_PROFILES.includes(profile)) return command;
    return { ...command, inputFiles: { ...command.inputFiles, ...SCRIPT_INDEX } };
  },
};
