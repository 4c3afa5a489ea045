import { ALL_PORTS, COMMON_PORTS, PROBE_PORTS } from './ports.ts';
import { DEFAULT_RATE, PORT_SCAN_TIMEOUT_SECONDS, type Tool, withTargets } from './tool.ts';

/** How long it listens for late replies, also after an interrupt. */
const WAIT_SECONDS = 3;
const OUTPUT_FILE = 'result.txt';

export const masscan: Tool = {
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
  defaultTimeoutSeconds: PORT_SCAN_TIMEOUT_SECONDS,
  graceMs: (WAIT_SECONDS + 3) * 1000,
  command({ profile, options: { rate = DEFAULT_RATE }, targets, ports }) {
    const args = [
      ...(profile === 'discovery' ? ['--ping'] : []),
      ...['-p', ports, '--rate', `${rate}`, '--wait', `${WAIT_SECONDS}`, '-oL', OUTPUT_FILE],
    ];
    return { ...withTargets(args, targets, targets, '-iL'), outputFile: OUTPUT_FILE };
  },
};
