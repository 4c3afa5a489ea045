import { ALL_PORTS, COMMON_PORTS } from './ports.ts';
import {
  DEFAULT_RATE,
  FIRST_PIECE_SECONDS,
  PORT_SCAN_TIMEOUT_SECONDS,
  readLoggedVersion,
  type ScanTool,
  withTargets,
} from './tool.ts';

/** It tries each silent or closed port this often. */
const TRIES = 3;
/** Without privileges, naabu mistakes a rate of 1,000 for its own default and uses 1,500. */
const MISREAD_RATE = 1000;

export const naabu: ScanTool = {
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
  firstPiece: ({ rate = DEFAULT_RATE }) => (rate * FIRST_PIECE_SECONDS) / TRIES,
  command({ options, targets, ipv6, ports }) {
    const rate = options.rate === MISREAD_RATE ? MISREAD_RATE - 1 : (options.rate ?? DEFAULT_RATE);
    const args = [
      ...(ipv6 ? ['-iv', '6'] : []),
      ...['-s', 'c', '-Pn', '-p', ports, '-rate', `${rate}`, '-json', '-silent', '-nc', '-duc', '-no-stdin'],
    ];
    return withTargets(args, targets, ['-host', targets.join(',')], '-list');
  },
};
