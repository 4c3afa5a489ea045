import type { ToolResult, ToolRun } from '../../../platform/tool-runner.ts';
import type { AddressSet } from '../../values/address-set.ts';
import type { ScanOptions } from './options.ts';

export interface Profile {
  description: string;
  /** The coverage that a completed task gives its addresses. */
  stage?: 'discovery' | 'ports' | 'services';
  /** Its ports, unless the `ports` option names others. */
  ports?: string;
}

/** The parameters of one run, as the guard has approved them. */
export interface RunSpec {
  profile: string;
  options: Omit<ScanOptions, 'ports'>;
  /** Addresses and CIDR blocks of one family, or one domain. */
  targets: string[];
  ipv6: boolean;
  /** Without the excluded ones. Empty only for a profile that has no ports. */
  ports: string;
}

export type ToolCommand = Pick<ToolRun, 'args' | 'inputFiles' | 'credentials'>;

interface Reach {
  addresses: AddressSet;
  ports: number[];
}

/** For a tool that reads a settings file of the machine, whatever its command line says. */
export interface OwnSettings {
  file: string;
  /** Makes it print what it would do, and send nothing. */
  printFlag: string;
  /** What it would probe, according to its printed settings. Refuses if that goes beyond the piece. */
  reach(printed: string, piece: Reach, profile: string): Reach;
}

export interface ScanTool {
  /** A tool that takes a domain asks third parties about it, and sends nothing to its hosts. */
  takes: 'addresses' | 'domain';
  profiles: Record<string, Profile>;
  defaultProfile: string;
  options: string[];
  /** The import format of its output. */
  format: 'nmap' | 'masscan' | 'naabu' | 'subfinder';
  versionArgs: string[];
  /** Takes standard output and standard error together. */
  readVersion(text: string): string | undefined;
  /** The last percentage in a piece of what it prints. */
  readProgress?(text: string): number | undefined;
  /** Whether a piece of what it prints says that its work is done, for a tool that may never exit. */
  hasFinished?(text: string): boolean;
  /** Why a run failed although its exit code was 0. */
  hiddenFailure?(result: ToolResult): string | undefined;
  /** The part of its error output that members may see, if not all of it. */
  shownErrors?(errors: string): string;
  /** Why it would send more than a stated rate with this profile. */
  whyRateFails?(profile: string, rate: number): string | undefined;
  ownSettings?: OwnSettings;
  defaultTimeoutSeconds: number;
  graceMs: number;
  /** About how many probes it makes in `FIRST_PIECE_SECONDS`. */
  firstPiece?(options: RunSpec['options'], portCount: number): number;
  command(spec: RunSpec): ToolCommand;
}

export const DEFAULT_RATE = 500;
export const FIRST_PIECE_SECONDS = 30;
export const PORT_SCAN_TIMEOUT_SECONDS = 4 * 3600;

/** More than this go into a file, since a command line has a size limit. */
const MAX_LISTED_TARGETS = 64;
const TARGETS_FILE = 'targets.txt';

/** Ends a command with its targets: as `listed`, or in a file named after `fileFlag`. */
export function withTargets(
  args: string[],
  targets: string[],
  listed: string[],
  fileFlag: string,
): ToolCommand {
  if (targets.length <= MAX_LISTED_TARGETS) return { args: [...args, ...listed] };
  return {
    args: [...args, fileFlag, TARGETS_FILE],
    inputFiles: { [TARGETS_FILE]: `${targets.join('\n')}\n` },
  };
}

/** naabu and subfinder log their version in the same words. */
export function readLoggedVersion(text: string): string | undefined {
  return /Current Version: v?(\d[\w.-]*)/.exec(text)?.[1];
}
