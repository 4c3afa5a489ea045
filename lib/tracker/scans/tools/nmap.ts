import { ALL_PORTS, COMMON_PORTS, COMMON_UDP_PORTS, PROBE_PORTS, USUAL_PORTS } from './ports.ts';
import { PORT_SCAN_TIMEOUT_SECONDS, type Tool, withTargets } from './tool.ts';

/** Each names its probes or turns them off: nmap's own go to ports 80 and 443, which may be excluded. */
function scanFlags(profile: string, ports: string): string[] {
  if (profile === 'discovery') return ['-sn', '-PE', `-PS${ports}`];
  if (profile === 'udp') return ['-Pn', '-sU', '-p', ports];
  return ['-Pn', '-sT', ...(profile === 'quick' ? [] : ['-sV']), '-p', ports];
}

export const nmap: Tool = {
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
  command({ profile, options: { rate, timing }, targets, ipv6, ports }) {
    const args = [
      ...(ipv6 ? ['-6'] : []),
      '-n',
      ...scanFlags(profile, ports),
      ...(timing === undefined ? [] : [`-T${timing}`]),
      ...(rate === undefined ? [] : ['--max-rate', `${rate}`]),
      ...['--noninteractive', '--no-stylesheet', '-oX', '-'],
    ];
    return withTargets(args, targets, ['--', ...targets], '-iL');
  },
};
