import { resolve } from 'node:path';
import ipaddr from 'ipaddr.js';
import type { TrackerClient } from '../../lib/client/tracker.ts';
import { shellWord } from '../../lib/text/shell.ts';
import type { IpRange } from '../../lib/tracker/scope/schemas.ts';
import type { Command } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { writeWhole } from '../terminal/files.ts';
import { counted } from '../terminal/text.ts';
import { collect } from './listing.ts';
import type { Workspace } from './workspace.ts';

/** nmap does not read `first-last`, so such a range is spelled as CIDR blocks. */
function blocksOf({ first_address, size }: IpRange): string[] {
  const bytes = ipaddr.parse(first_address).toByteArray();
  const blocks: string[] = [];
  let start = bytes.reduce((sum, byte) => (sum << 8n) + BigInt(byte), 0n);
  for (const end = start + BigInt(size); start < end; ) {
    let bits = 0n;
    while (start % (2n << bits) === 0n && start + (2n << bits) <= end) bits++;
    const base = bytes.map((_, at) => Number((start >> BigInt(8 * (bytes.length - 1 - at))) & 255n));
    blocks.push(`${ipaddr.fromByteArray(base)}/${8 * bytes.length - Number(bits)}`);
    start += 1n << bits;
  }
  return blocks;
}

async function addressesIn(tracker: TrackerClient, pentest_id: number, scope: string): Promise<string[]> {
  const ranges = tracker.items('GET /pentests/{pentest_id}/ip-ranges', { pentest_id, query: { scope } });
  // An address without a marking of its own is in one of the ranges, and nmap would scan it twice.
  const query = { kind: 'ip', scope, effective_scope: scope };
  const assets = tracker.items('GET /pentests/{pentest_id}/assets', { pentest_id, query });
  return [...(await collect(ranges)).flatMap(blocksOf), ...(await collect(assets)).map(({ value }) => value)];
}

async function namesInScope(tracker: TrackerClient, pentest_id: number): Promise<string[]> {
  const query = { kind: 'domain', effective_scope: 'in_scope' };
  const assets = await collect(tracker.items('GET /pentests/{pentest_id}/assets', { pentest_id, query }));
  return assets.map(({ value }) => value).filter((name) => !name.startsWith('*'));
}

async function* asFile(lines: string[]): AsyncGenerator<Uint8Array> {
  yield new TextEncoder().encode(lines.map((line) => `${line}\n`).join(''));
}

export const exportCommand: Command<Workspace> = {
  name: 'scope export',
  summary: 'Write the files for nmap -iL and --excludefile',
  options: {
    '--targets <file>': 'Where the targets go (default: targets.txt)',
    '--exclusions <file>': 'Where the excluded addresses go (default: exclusions.txt)',
    '--ipv6': 'Write IPv6 addresses instead of IPv4 ones, for nmap -6',
  },
  examples: ['', '--ipv6 --targets targets6.txt --exclusions exclusions6.txt'],
  async run(input, output, connect) {
    const targetsFile = input.text('targets') ?? 'targets.txt';
    const exclusionsFile = input.text('exclusions') ?? 'exclusions.txt';
    if (resolve(targetsFile) === resolve(exclusionsFile) || [targetsFile, exclusionsFile].includes('-'))
      throw new UsageError('--targets and --exclusions must name two different files');
    const { tracker, pentestId } = await connect();
    const pentest_id = await pentestId();
    const { excluded_ports } = await tracker.call('GET /pentests/{pentest_id}', { pentest_id });
    // nmap stops at an exclusion of the other family.
    const isIpv6 = input.flag('ipv6');
    const isWanted = (address: string): boolean => address.includes(':') === isIpv6;
    const addresses = await addressesIn(tracker, pentest_id, 'in_scope');
    const targets = [...addresses.filter(isWanted), ...(await namesInScope(tracker, pentest_id))];
    const exclusions = (await addressesIn(tracker, pentest_id, 'out_of_scope')).filter(isWanted);
    // In this order, a failure never leaves new targets beside old exclusions.
    await writeWhole(exclusionsFile, asFile(exclusions));
    await writeWhole(targetsFile, asFile(targets));

    const ports = excluded_ports.length > 0 ? ` --exclude-ports ${excluded_ports}` : '';
    output.result(
      { targets, exclusions, excluded_ports },
      `Wrote ${counted(targets.length, 'target')} and ${counted(exclusions.length, 'exclusion')}. Always use both files:`,
      `nmap${isIpv6 ? ' -6' : ''} -iL ${shellWord(targetsFile)} --excludefile ${shellWord(exclusionsFile)}${ports}`,
    );
    if (!isIpv6 && !addresses.every(isWanted)) output.note('The scope also has IPv6 addresses; see --ipv6');
  },
};
