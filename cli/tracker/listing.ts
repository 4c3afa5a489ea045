import { quote } from '../../lib/core/refusal.ts';
import type { Input, Options } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { align } from '../terminal/table.ts';
import { counted } from '../terminal/text.ts';

export const LIST_OPTIONS: Options = {
  '-q, --search <text>': 'Only those that hold this text',
  '--sort <key>': 'Order by this field; --sort=-KEY reverses',
};

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** `LIST_OPTIONS` and the named filters as a query. The server checks the values. */
export function queryOf(input: Input, ...filters: string[]): object {
  return {
    q: input.text('search'),
    sort: input.text('sort'),
    ...Object.fromEntries(
      filters.map((name) => [name.replaceAll('-', '_'), input.all(name).join(',') || undefined]),
    ),
  };
}

/** The named options that were given, as fields of a body. An empty one clears its field. */
export function fieldsOf(input: Input, ...names: string[]): object {
  const given = names.filter((name) => input.flag(name));
  return Object.fromEntries(given.map((name) => [name.replaceAll('-', '_'), input.text(name) || null]));
}

/** `list` is the command that shows such ids. */
export function idOf(typed: string | undefined, list: string): number {
  if (!/^\d+$/.test(typed ?? '')) throw new UsageError(`${quote(typed ?? '')} is not an id; see "${list}"`);
  return Number(typed);
}

/** Such as "2 places, 1 proposal", leaving out counts of zero. */
export function tally(counts: Record<string, number>): string {
  const some = Object.entries(counts).filter(([, count]) => count > 0);
  return some.map(([noun, count]) => counted(count, noun)).join(', ');
}

export function authorOf(username: string, keyName: string | null): string {
  return keyName ? `${username} (key ${keyName})` : username;
}

/** One record as labelled lines, without its empty fields. */
export function labelled(fields: Record<string, string | number | null>): string[] {
  return align(
    Object.entries(fields)
      .filter(([, value]) => value !== null && value !== '')
      .flatMap(([label, value]) =>
        String(value)
          .split(/\r?\n/)
          .map((line, at) => [at === 0 ? `${label}:` : '', line]),
      ),
  );
}

export function linesOf(text: string | null): string[] {
  return text ? text.trimEnd().split(/\r?\n/) : [];
}

export function indented(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`.trimEnd());
}

export function section(title: string, lines: string[]): string[] {
  return lines.length > 0 ? ['', title.toUpperCase(), ...indented(lines)] : [];
}

/** With an empty line between the blocks. */
export function spaced(blocks: string[][]): string[] {
  return blocks.flatMap((lines) => ['', ...lines]).slice(1);
}
