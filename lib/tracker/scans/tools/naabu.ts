import { ALL_PORTS, COMMON_PORTS } from './ports.ts';
import {
  DEFAULT_RATE,
  PORT_SCAN_TIMEOUT_SECONDS,
  readLoggedVersion,
  type Tool,
  withTargets,
} from './tool.ts';

export const naabu: Tool = {
  takes: 'addresses',
  profiles: {
    quick: { description: 'Common TCP ports', stage: 'ports', ports: COMMON_PORTS },
    full: { description: 'Every TCP port', stage: 'ports', ports: ALL_PORTS },
  },
  defaultProfile: 'quick',
  options: ['ports', 'rate', 'timeout'],
  format: 'naabu',
  versionArgs: ['-version'],
  readVersion: readLoggedVersion,
  defaultTimeoutSeconds: PORT_SCAN_TIMEOUT_SECONDS,
  graceMs: 5000,
  command({ options: { rate = DEFAULT_RATE }, targets, ipv6, ports }) {
    const args = [
      ...(ipv6 ? ['-iv', '6'] : []),
      ...['-s', 'c', '-Pn', '-p', ports, '-rate', `${rate}`, '-json', '-silent', '-nc', '-duc', '-no-stdin'],
    ];
    return withTargets(args, targets, ['-host', targets.join(',')], '-list');
  },
};
