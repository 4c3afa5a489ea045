import type { CAC } from 'cac';

// No real argument can hold a NUL, and with one in front no text looks like a number.
const MARK = '\0';

function mark(argument: string): string {
  const [, option = '', value = argument] = /^(--?[^=]+=)(.*)$/s.exec(argument) ?? [];
  return Number.isNaN(Number(value)) ? argument : `${option}${MARK}${value}`;
}

function unmark(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(unmark);
  return typeof value === 'string' ? value.replace(MARK, '') : value;
}

/** Parses arguments without running the command. Values stay text: cac alone would turn `007` into 7. */
export function parseAsTyped(cli: CAC, args: readonly string[]): void {
  cli.parse(['', cli.name, ...args.map(mark)], { run: false });
  cli.args = unmark(cli.args) as string[];
  for (const [name, value] of Object.entries(cli.options)) cli.options[name] = unmark(value);
}

/** The value of an option that takes one. If it was given twice, the last counts. */
export function lastValue(option: string | string[] | undefined): string | undefined {
  return Array.isArray(option) ? option.at(-1) : option;
}
