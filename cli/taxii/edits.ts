import type { Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import type { Output } from '../terminal/output.ts';

/** True, false, or undefined if neither flag was given. */
export function eitherFlag(input: Input, on: string, off: string): boolean | undefined {
  if (input.flag(on) && input.flag(off)) throw new UsageError(`Give --${on} or --${off}, not both`);
  return input.flag(off) ? false : input.flag(on) || undefined;
}

/** An empty value clears the field. */
export function clearableText(input: Input, name: string): string | null | undefined {
  return input.text(name) === '' ? null : input.text(name);
}

export function requireChange(changes: object): void {
  if (Object.values(changes).every((value) => value === undefined))
    throw new UsageError('Give at least one option that changes something');
}

/** Under `--json`, they are part of the result. */
export function showWarnings(output: Output, replies: { warnings: string[] }[]): void {
  if (output.json) return;
  for (const warning of replies.flatMap(({ warnings }) => warnings)) output.note(`Warning: ${warning}`);
}
