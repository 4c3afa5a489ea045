import type { ToolResult } from '../../../platform/tool-runner.ts';
import type { PlanPart } from '../guard/addresses.ts';
import type { TaskStatus } from '../schemas.ts';
import { type ToolId, tools } from '../tools/index.ts';
import type { TaskPiece } from './pieces.ts';

const SHOWN_ERROR_LENGTH = 1000;

/** How an attempt ended. `queued` means that the task goes back into the queue. */
export interface Ending {
  status: TaskStatus;
  error?: string;
}

/** One run of a task's tool. */
export interface Run {
  /** Undefined for a tool that takes a domain. */
  piece: TaskPiece | undefined;
  /** What the tool probes of the piece, where its own settings leave something out. */
  reach: PlanPart | undefined;
  output: Uint8Array<ArrayBuffer>;
  startedAt: number;
  completed: boolean;
}

/** What an attempt has to record. Without an ending, it goes on afterwards. */
export interface Step {
  run?: Run | undefined;
  ending?: Ending | undefined;
}

/** Why a tool that ended by itself failed, if it did. */
export function whyFailed(tool: ToolId, { exitCode, errors }: ToolResult): string | undefined {
  if (exitCode === 0) return undefined;
  const how = exitCode === null ? 'was ended by a signal' : `exited with code ${exitCode}`;
  const plain = errors.replace(/\p{Cc}\[[\d;]*m/gu, '');
  const said = (tools[tool].shownErrors?.(plain) ?? plain)
    .trim()
    .slice(-SHOWN_ERROR_LENGTH)
    .replace(/(?!\n)[\p{Cc}\p{Surrogate}]/gu, ' ');
  return said ? `${tool} ${how}: ${said}` : `${tool} ${how}`;
}
