import type { Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import type { Output } from '../terminal/output.ts';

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
