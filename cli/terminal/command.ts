import { quote } from '../../lib/core/refusal.ts';
import { toInstant } from '../../lib/formats/text/timestamp.ts';
import { UsageError } from './failure.ts';
import type { Output } from './output.ts';

/** Descriptions by cac's spelling of an option, such as `-c, --collection <name>`. */
export type Options = Record<string, string>;

export interface CommandBody<Client> {
  /** Such as `<file>` or `<...files>`. */
  operands?: string;
  options?: Options;
  /** Call `connect` only once the arguments are known to be good, since it may open a database. */
  run(input: Input, output: Output, connect: () => Promise<Client>): Promise<void>;
}

export interface Command<Client = unknown> extends CommandBody<Client> {
  /** One or more words. Commands that share their first words form a group. */
  name: string;
  summary: string;
  /** What follows the command's name. */
  examples?: string[];
}

const HOUR_MS = 3_600_000;
const UNIT_MS: Record<string, number> = { h: HOUR_MS, d: 24 * HOUR_MS, w: 168 * HOUR_MS, y: 8760 * HOUR_MS };

/** What was typed. Options are asked for by their long name, without the dashes. */
export class Input {
  readonly operands: string[];
  readonly #options: { name: string; text: string }[];

  constructor(options: { name: string; text: string }[], operands: string[] = []) {
    this.operands = operands;
    this.#options = options;
  }

  all(name: string): string[] {
    return this.#options.filter((option) => option.name === name).map(({ text }) => text);
  }

  flag(name: string): boolean {
    return this.all(name).length > 0;
  }

  /** For two opposite switches: true, false, or undefined if neither was given. */
  either(on: string, off: string): boolean | undefined {
    if (this.flag(on) && this.flag(off)) throw new UsageError(`Give --${on} or --${off}, not both`);
    return this.flag(off) ? false : this.flag(on) || undefined;
  }

  yesOrNo(name: string): boolean | undefined {
    const text = this.text(name)?.toLowerCase();
    if (text === undefined) return undefined;
    if (text === 'yes' || text === 'no') return text === 'yes';
    throw new UsageError(`--${name} takes yes or no, not ${quote(text)}`);
  }

  text(name: string): string | undefined {
    const [value, second] = this.all(name);
    if (second !== undefined) throw new UsageError(`--${name} may be given only once`);
    return value;
  }

  /** For the server's programs, where a repeated option overrides the earlier one. */
  last(name: string): string | undefined {
    return this.all(name).at(-1);
  }

  required(name: string): string {
    const value = this.text(name);
    if (!value) throw new UsageError(`--${name} is required`);
    return value;
  }

  /** An ISO 8601 date or time, in UTC unless it names a zone. */
  instant(name: string): string | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const instant = toInstant(
      text.replace(/^[\d-]{10}$/, '$&T00:00').replace(/^[\d-]{10}.\d\d:\d\d(?!:)/, '$&:00'),
    );
    if (instant) return instant;
    throw new UsageError(`--${name} must be like 2024-01-31 or 2024-01-31T12:00:00Z, not ${quote(text)}`);
  }

  /** Reads an age such as `90d`, and gives the time that long ago. */
  ago(name: string): string | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const [, amount, unit = ''] = /^(\d{1,5})([hdwy])$/.exec(text.toLowerCase()) ?? [];
    const then = new Date(Date.now() - Number(amount) * (UNIT_MS[unit] ?? Number.NaN));
    if (then.getUTCFullYear() >= 1) return then.toISOString();
    throw new UsageError(`--${name} must be an age such as 12h, 90d, 6w or 1y, not ${quote(text)}`);
  }

  instantOrAgo(name: string): string | undefined {
    return /^\d+[a-z]$/i.test(this.text(name) ?? '') ? this.ago(name) : this.instant(name);
  }

  count(name: string): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (/^[1-9]\d*$/.test(text)) return Number(text);
    throw new UsageError(`--${name} must be a whole number above 0, not ${quote(text)}`);
  }
}
