import type { AddressSet } from '../../scope/address-set.ts';
import type { ScanChoice } from '../guard/rules.ts';
import type { TaskPlan } from '../guard/task.ts';
import { tools } from '../tools/index.ts';
import { portsText } from '../tools/ports.ts';
import type { Aim, Command } from '../tools/tool.ts';

function byFamily(addresses: AddressSet): Pick<Aim, 'targets' | 'ipv6'>[] {
  const blocks = addresses.toCidrs().map((block) => block.replace(/^([\d.]+)\/32$|\/128$/, '$1'));
  return [false, true]
    .map((ipv6) => ({ ipv6, targets: blocks.filter((block) => block.includes(':') === ipv6) }))
    .filter(({ targets }) => targets.length > 0);
}

/** One command for each part of a plan and each address family. */
export function runsOf({ tool, profile, options }: ScanChoice, { parts, name }: TaskPlan): Command[] {
  const { takes, command } = tools[tool];
  if (takes === 'domain')
    return name ? [command({ profile, options, targets: [name], ipv6: false, ports: '' })] : [];
  return parts.flatMap(({ addresses, ports }) =>
    byFamily(addresses).map((aim) => command({ ...aim, profile, options, ports: portsText(ports) })),
  );
}
