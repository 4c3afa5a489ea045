import { type Block, readBlock, widened } from './addresses.ts';
import { keysToFind, urlStem, withPlainEscapes } from './keys.ts';
import { type Value, withoutScheme } from './value.ts';

interface WantedBlock {
  value: Value;
  start: string;
  prefix: number;
}

/** Sorts as the addresses do, with each family apart. */
function startOf({ bytes }: Block): string {
  return String.fromCharCode(bytes.length, ...bytes);
}

function stemOf({ kind, text }: Value): string {
  return kind === 'url' ? urlStem(text) : text;
}

function lacksScheme({ text }: Value): boolean {
  return withoutScheme(text) === text;
}

/** For two values with one stem. A URL without a scheme stands for every scheme, and a bare host for itself. */
function finds(wanted: Value, named: Value): boolean {
  if (named.kind !== 'url') return wanted.kind !== 'url';
  if (wanted.kind !== 'url') return lacksScheme(named);
  return (
    lacksScheme(wanted) ||
    lacksScheme(named) ||
    withPlainEscapes(wanted.text) === withPlainEscapes(named.text)
  );
}

/** The values that someone looks for. */
export class WantedValues {
  readonly #keys = new Set<number>();
  readonly #byStem = new Map<string, Value[]>();
  readonly #blocks: WantedBlock[] = [];
  /** Whether the blocks are in order of their first address. */
  #isSorted = true;

  constructor(values: readonly Value[]) {
    for (const value of values) this.add(value);
  }

  /** Every row that names one of them has one of these keys. */
  get keys(): number[] {
    return [...this.#keys];
  }

  add(value: Value): void {
    for (const key of keysToFind(value)) this.#keys.add(key);
    const stem = stemOf(value);
    if (!this.#byStem.get(stem)?.push(value)) this.#byStem.set(stem, [value]);
    const block = value.kind === 'ip' && readBlock(value.text);
    if (!block) return;
    this.#blocks.push({ value, start: startOf(block), prefix: block.prefix });
    this.#isSorted = false;
  }

  /** Those that are the named value, or lie inside the named block. */
  matching(named: Value): Value[] {
    const block = named.kind === 'ip' && readBlock(named.text);
    if (block) return this.#inside(block);
    return this.#byStem.get(stemOf(named))?.filter((wanted) => finds(wanted, named)) ?? [];
  }

  #inside(block: Block): Value[] {
    if (!this.#isSorted) this.#blocks.sort((a, b) => (a.start < b.start ? -1 : Number(a.start > b.start)));
    this.#isSorted = true;
    const mask = widened({ bytes: block.bytes.map(() => 255) }, block.prefix).bytes;
    const end = startOf({
      ...block,
      bytes: block.bytes.map((byte, at) => byte | (255 - (mask[at] as number))),
    });
    return this.#blocks
      .slice(this.#countBefore(startOf(block)), this.#countBefore(`${end}\0`))
      .filter(({ prefix }) => prefix >= block.prefix)
      .map(({ value }) => value);
  }

  #countBefore(start: string): number {
    let [low, high] = [0, this.#blocks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#blocks[middle] as WantedBlock).start < start) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
