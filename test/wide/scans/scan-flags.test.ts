import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tools } from '../../../lib/tracker/scans/tools/index.ts';
import { parsePorts, portsText } from '../../../lib/tracker/scans/tools/ports.ts';
import { AddressSet } from '../../../lib/tracker/values/address-set.ts';
import { parseRange } from '../../../lib/tracker/values/addresses.ts';
import { scratchFolder } from '../../support/paths.ts';

// The real programs read our command lines and say what they understood. Neither sends a packet.

function printedBy(program, args, inputFiles = {}) {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, 'scripts'));
  for (const [name, text] of Object.entries(inputFiles)) writeFileSync(join(cwd, name), text);
  const { error, stdout, stderr } = spawnSync(program, args, { cwd, encoding: 'utf8', timeout: 20_000 });
  expect(error).toBeUndefined();
  return stdout + stderr;
}

function casesOf(id) {
  const hosts = (count, ipv6) =>
    Array.from({ length: count }, (_, index) => `${ipv6 ? '2001:db8::' : '192.0.2.'}${2 * index + 1}`);
  return Object.entries(tools[id].profiles).flatMap(([profile, { ports }]) =>
    [2, 70].flatMap((count) =>
      [false, true].map((ipv6) => ({
        profile,
        ipv6,
        count,
        targets: hosts(count, ipv6),
        ports: portsText(parsePorts(ports).filter((port) => port !== 80)),
        options: { rate: 7, timing: 3 },
      })),
    ),
  );
}

test.each(['nmap', 'masscan'])("the installed %s's version is read", (id) => {
  expect(tools[id].readVersion(printedBy(id, tools[id].versionArgs))).toMatch(/^\d+\.\d+/);
});

test.each(casesOf('nmap'))('nmap lists the targets of $profile ($count, IPv6: $ipv6)', (aim) => {
  const { args, inputFiles } = tools.nmap.command(aim);
  // A list scan takes no other scan type and no ports.
  const listing = args.filter((arg, index) => !/^-(s\w|p)$/.test(arg) && args[index - 1] !== '-p');
  const printed = printedBy('nmap', ['-sL', '-n', ...listing], inputFiles);
  expect([...printed.matchAll(/<address addr="(.*?)"/g)].map(([, address]) => address)).toEqual(aim.targets);
  expect(printed).toContain('exit="success"');
});

test.each(casesOf('masscan'))('masscan echoes the settings of $profile ($count, IPv6: $ipv6)', (aim) => {
  const { args, inputFiles } = tools.masscan.command(aim);
  const printed = printedBy('masscan', ['--echo', ...args], inputFiles);
  const echoed = (key) =>
    [...printed.matchAll(new RegExp(`^${key} = (\\S+)`, 'gm'))].map(([, value]) => value);
  const piece = { addresses: new AddressSet(aim.targets.map(parseRange)), ports: parsePorts(aim.ports) };
  expect(tools.masscan.ownSettings.reach(printed, piece, aim.profile)).toEqual(piece);
  expect(echoed('range')).toEqual(aim.targets);
  expect(['ports', 'rate'].flatMap(echoed)).toEqual([
    aim.profile === 'discovery' ? `${aim.ports},I:0` : aim.ports,
    '7',
  ]);
});
