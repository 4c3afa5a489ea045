import { resolve } from 'node:path';
import { shellWord } from '../../lib/formats/text/shell.ts';
import type { Command } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { writeWhole } from '../terminal/files.ts';
import { counted } from '../terminal/text.ts';
import type { Workspace } from './workspace.ts';

async function* asFile(lines: string[]): AsyncGenerator<Uint8Array> {
  yield new TextEncoder().encode(lines.map((line) => `${line}\n`).join(''));
}

export const scopeExportCommand: Command<Workspace> = {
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
    const lists = await tracker.call('GET /pentests/{pentest_id}/scope/targets', {
      pentest_id: await pentestId(),
    });
    // nmap stops at an exclusion of the other family.
    const isIpv6 = input.flag('ipv6');
    const isWanted = (target: string): boolean =>
      !/^[\d./]+$|:/.test(target) || target.includes(':') === isIpv6;
    const targets = lists.targets.filter(isWanted);
    const exclusions = lists.exclusions.filter(isWanted);
    const limited = lists.limited
      .map((part) => ({ ...part, targets: part.targets.filter(isWanted) }))
      .filter((part) => part.targets.length > 0);
    // In this order, a failure never leaves new targets beside old exclusions.
    await writeWhole(exclusionsFile, asFile(exclusions));
    await writeWhole(targetsFile, asFile(targets));

    const nmap = isIpv6 ? 'nmap -6' : 'nmap';
    const without = (ports: number[]): string => (ports.length > 0 ? ` --exclude-ports ${ports}` : '');
    output.result(
      { ...lists, targets, exclusions, limited },
      `Wrote ${counted(targets.length, 'target')} and ${counted(exclusions.length, 'exclusion')}. Always use both files:`,
      `${nmap} -iL ${shellWord(targetsFile)} --excludefile ${shellWord(exclusionsFile)}${without(lists.excluded_ports)}`,
    );
    for (const warning of [...lists.notes, ...lists.warnings]) output.note(warning);
    for (const sentence of lists.kept_out) output.note(`Left out: ${sentence}`);
    for (const part of limited)
      output.note(`Scan apart: ${nmap}${without(part.excluded_ports)} ${part.targets.join(' ')}`);
    if (!isIpv6 && !lists.targets.every(isWanted))
      output.note('The scope also has IPv6 addresses; see --ipv6');
  },
};
