import { masscanSettings } from './masscan-settings.ts';
import { ALL_PORTS, COMMON_PORTS, PROBE_PORTS } from './ports.ts';
import {
  DEFAULT_RATE,
  FIRST_PIECE_SECONDS,
  PORT_SCAN_TIMEOUT_SECONDS,
  type ScanTool,
  withTargets,
} from './tool.ts';

/** How long it listens for late replies. */
const WAIT_SECONDS = 3;

// On a link without traffic, masscan 1.3.2 waits for one more packet for ever, and never writes its
// output file. So its results are read as it prints them, and it is ended once its countdown is over.

export const masscan: ScanTool = {
  takes: 'addresses',
  profiles: {
    discovery: { description: 'Finds the hosts that are up', stage: 'discovery', ports: PROBE_PORTS },
    quick: { description: 'Common TCP ports', stage: 'ports', ports: COMMON_PORTS },
    full: { description: 'Every TCP port', stage: 'ports', ports: ALL_PORTS },
  },
  defaultProfile: 'quick',
  options: ['ports', 'rate', 'timeout'],
  format: 'masscan',
  versionArgs: ['--version'],
  readVersion: (text) => /Masscan version (\d[\w.-]*)/.exec(text)?.[1],
  readProgress(text) {
    const percent = [...text.matchAll(/[\s,](\d{1,3}\.\d\d)% done/g)].at(-1)?.[1];
    return percent === undefined ? undefined : Math.min(100, Number(percent));
  },
  hasFinished: (text) => /[\s,][1-9]\d\d\.\d\d% done, waiting -\d/.test(text),
  ownSettings: masscanSettings,
  defaultTimeoutSeconds: PORT_SCAN_TIMEOUT_SECONDS,
  graceMs: 1000,
  firstPiece: ({ rate = DEFAULT_RATE }) => rate * FIRST_PIECE_SECONDS,
  command({ profile, options: { rate = DEFAULT_RATE }, targets, ports }) {
    const args = [
      ...(profile === 'discovery' ? ['--ping'] : []),
      ...['-p', ports, '--rate', `${rate}`, '--wait', `${WAIT_SECONDS}`, '--interactive', '--status'],
    ];
    return withTargets(args, targets, targets, '-iL');
  },
};
