import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scanOptions, toolIds, tools } from '../../../lib/tracker/scans/tools/index.ts';
import * as lists from '../../../lib/tracker/scans/tools/ports.ts';
import { projectRoot } from '../../support/paths.ts';

const manual = readFileSync(join(projectRoot, 'docs/reference/scans.md'), 'utf8');
const aim = { options: {}, targets: ['TARGET'], ipv6: false, ports: 'PORTS' };
const portLists = {
  probe: lists.PROBE_PORTS,
  common: lists.COMMON_PORTS,
  usual: lists.USUAL_PORTS,
  all: lists.ALL_PORTS,
  udp: lists.COMMON_UDP_PORTS,
};

test('the manual shows every profile with its exact command line and ports', () => {
  const rows = toolIds.flatMap((id) =>
    Object.entries(tools[id].profiles).map(([profile, { stage = 'none', ports }]) => {
      const list = Object.keys(portLists).find((name) => portLists[name] === ports) ?? 'none';
      const name = `\`${profile}\`${profile === tools[id].defaultProfile ? ' (default)' : ''}`;
      const line = [id, ...tools[id].command({ ...aim, profile }).args].join(' ');
      return `| ${id} | ${name} | ${list} | ${stage} | \`${line}\` |`;
    }),
  );
  expect(manual.match(/^\| \w+ \| `.*TARGET` \|$/gm)).toEqual(rows);
  for (const name of ['probe', 'common', 'all', 'udp']) {
    expect(manual).toContain(`| ${name} | ${portLists[name].replaceAll(',', ', ')} |`);
  }
});

test.each([
  ['nmap', { rate: 7, timing: 4 }, '-T4 --min-rate 7 --max-rate 7 '],
  ['nmap', { rate: 7, timing: 0 }, '-T0 --min-rate 0.0033 --max-rate 0.0033 '],
  ['naabu', { rate: 1000 }, '-rate 999 '],
  ['masscan', { rate: 7 }, '--rate 7 '],
  ['naabu', { rate: 7 }, '-rate 7 '],
  ['subfinder', { timeout: 300 }, '-max-time 4 '],
  ['subfinder', { timeout: 5 }, '-max-time 1 '],
])('%s takes %j', (id, options, flags) => {
  const { args } = tools[id].command({ ...aim, profile: tools[id].defaultProfile, options });
  expect(args.join(' ')).toContain(flags);
});

test.each([
  [{ ports: ' 443, 22,80 - 82,81,83 ' }, { ports: '22,80-83,443' }],
  [{ ports: [443, '1-3', 22] }, { ports: '1-3,22,443' }],
  [
    { ports: 65535, rate: '10' },
    { ports: '65535', rate: 10 },
  ],
  [
    { timing: 'T4', timeout: 60 },
    { timing: 4, timeout: 60 },
  ],
  [{ timing: 'Polite' }, { timing: 2 }],
])('the options %j are read, and can be read again once stored', (given, expected) => {
  expect(scanOptions.parse(given)).toEqual(expected);
  expect(scanOptions.parse(expected)).toEqual(expected);
});

test.each([
  ...['', '0', '65536', '90-80', '-', '80,', '80 -oN x', 'U:53', 'http', '0x50', 'ports.txt', '80\0'].map(
    (ports) => ({ ports }),
  ),
  ...[[], [[80]], [1.5], {}, true, Array(5000).fill(80)].map((ports) => ({ ports })),
  ...[0, 100_001, 1.5, '1e3', '5 --infinite'].map((rate) => ({ rate })),
  ...[6, -1, 'T44', '-T4'].map((timing) => ({ timing })),
  { timeout: 0 },
  { timeout: 1e12 },
  { args: '-A' },
])('bad options are refused (%#)', (options) => {
  expect(scanOptions.safeParse(options).success).toBe(false);
});

test('a port list means the same after it is rendered', () => {
  const spans = fc.array(fc.tuple(fc.integer({ min: 1, max: 60 }), fc.nat(6)), { minLength: 1 });
  const property = fc.property(spans, (list) => {
    const each = list.flatMap(([first, more]) => Array.from({ length: more + 1 }, (_, step) => first + step));
    const ports = lists.parsePorts(list.map(([first, more]) => `${first}-${first + more}`).join());
    expect(ports).toEqual([...new Set(each)].sort((a, b) => a - b));
    expect(lists.parsePorts(lists.portsText(ports))).toEqual(ports);
  });
  fc.assert(property, { seed: 5 });
});

test.each([
  ['nmap', 'Nmap version 7.94SVN ( https://nmap.org )\n', '7.94SVN'],
  ['masscan', '\nMasscan version 1.3.2 ( https://github.com/robertdavidgraham/masscan )\n', '1.3.2'],
  ['naabu', '[\u001b[34mINF\u001b[0m] Current Version: 2.6.1\n', '2.6.1'],
  ['subfinder', '[INF] Current Version: v2.6.6\r\n', '2.6.6'],
])("%s's version is read", (id, text, version) => {
  expect(tools[id].readVersion(text)).toBe(version);
  expect(tools[id].readVersion('Usage: other 1.0')).toBeUndefined();
});

test("masscan's progress is its last whole percentage", () => {
  const status = (percent) => `rate:  0.50-kpps, ${percent}% done,   0:00:09 remaining, found=0       \r`;
  expect(tools.masscan.readProgress?.(status(' 4.10') + status('52.75'))).toBe(52.75);
  expect(tools.masscan.readProgress?.('2.75% done,   0:00:09 remaining')).toBeUndefined();
});
