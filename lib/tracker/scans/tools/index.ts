import { FEWEST_PORTS_OF_A_PORT_SCAN } from '../../coverage/store.ts';
import { masscan } from './masscan.ts';
import { naabu } from './naabu.ts';
import { nmap } from './nmap.ts';
import type { ScanOptions } from './options.ts';
import { parsePorts } from './ports.ts';
import { subfinder } from './subfinder.ts';
import type { Profile, ScanTool } from './tool.ts';

export { type ScanOptions, scanOptions } from './options.ts';

export const toolIds = ['nmap', 'masscan', 'naabu', 'subfinder'] as const;
export type ToolId = (typeof toolIds)[number];

export const tools: Record<ToolId, ScanTool> = { nmap, masscan, naabu, subfinder };

/** The coverage that a scan gives the addresses that it completes. */
export function stageOfScan(scan: { tool: ToolId; profile: string; options: ScanOptions }): Profile['stage'] {
  const stage = tools[scan.tool].profiles[scan.profile]?.stage;
  const { ports } = scan.options;
  const isNarrow = ports !== undefined && parsePorts(ports).length < FEWEST_PORTS_OF_A_PORT_SCAN;
  return isNarrow && stage !== 'discovery' ? undefined : stage;
}
