import type { AssetKind } from '../../lib/tracker/values/asset-value.ts';
import type { Command } from '../terminal/command.ts';
import type { Workspace } from './workspace.ts';

export const scopeCheckCommand: Command<Workspace> = {
  name: 'scope check',
  operands: '<value>',
  summary: 'Say whether an address, range, name, URL or host:port may be tested; fails if not',
  options: { '--kind <kind>': 'domain, ip, url, api or mobile (default: by the look of the value)' },
  examples: ['192.0.2.7', 'https://shop.example.com/admin --json'],
  async run(input, output, connect) {
    const query = { value: input.operands[0] ?? '', kind: input.text('kind') as AssetKind | undefined };
    const { tracker, pentestId } = await connect();
    const verdict = await tracker.call('GET /pentests/{pentest_id}/scope/check', {
      pentest_id: await pentestId(),
      query,
    });
    const { allowed, reason, excluded_ports, notes } = verdict;
    const ports =
      allowed && excluded_ports.length > 0
        ? [`Keep away from these ports: ${excluded_ports.join(', ')}`]
        : [];
    output.result(verdict, ...(allowed ? [`Allowed: ${reason}`] : []), ...ports, ...notes);
    if (!allowed) throw new Error(`Not allowed: ${reason}`);
  },
};
