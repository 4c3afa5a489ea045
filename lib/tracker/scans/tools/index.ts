import { masscan } from './masscan.ts';
import { naabu } from './naabu.ts';
import { nmap } from './nmap.ts';
import { subfinder } from './subfinder.ts';
import type { Tool } from './tool.ts';

export { type ScanOptions, scanOptions } from './options.ts';
export type { Tool };

export const toolIds = ['nmap', 'masscan', 'naabu', 'subfinder'] as const;
export type ToolId = (typeof toolIds)[number];

export const tools: Record<ToolId, Tool> = { nmap, masscan, naabu, subfinder };
