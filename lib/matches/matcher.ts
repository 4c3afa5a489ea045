import { Refusal } from '../core/refusal.ts';
import { addressNumber, addressText, type Interval, parseRange } from '../tracker/values/addresses.ts';
import { tryAssetValue } from '../tracker/values/asset-value.ts';
import { type Inventory, MAX_LISTED } from './inventory.ts';
import type { Mention } from './mentions.ts';
import type { Match, MatchedValue } from './schemas.ts';

type Tally = Pick<MatchedValue, 'matches' | 'match_count'>;

/** A name or IPv4 address that is already in canonical form. Most of a feed is like this. */
const PLAIN_HOST = /^[a-z\d._-]*[a-z\d]$/;
const WEB_HOST = /^https?:\/\/([^/:?#]*)/;
const CIDR = /^[\da-f.:]+\/\d+$/i;

function tryRange(text: string): Interval | undefined {
  try {
    return parseRange(text);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** Compares the addresses, names and URLs in a feed with those of an engagement. */
export class Matcher {
  readonly #inventory: Inventory;
  /** In ascending order. */
  readonly #addresses: { number: bigint; entry: MatchedValue }[];
  /** One tally for each CIDR block, so that its addresses are visited once however many objects name it. */
  readonly #blocks = new Map<string, Tally & { start: number; end: number }>();

  constructor(inventory: Inventory) {
    this.#inventory = inventory;
    this.#addresses = [...inventory.values()]
      .filter(({ kind }) => kind === 'ip')
      .map((entry) => ({ number: addressNumber(entry.value), entry }))
      .sort((a, b) => Number(a.number - b.number));
  }

  /** Takes one object's mentions. A value that it repeats counts once. */
  add(mentions: Mention[], describe: (mention: Mention, how: Match['how']) => Match): void {
    const counted = new Set<Tally>();
    for (const mention of mentions) {
      for (const tally of this.#talliesFor(mention)) {
        if (!tally || counted.has(tally)) continue;
        counted.add(tally);
        if (tally.match_count++ < MAX_LISTED)
          tally.matches.push(describe(mention, 'start' in tally ? 'range' : 'exact'));
      }
    }
  }

  /** Call once. Gives the matched addresses in order, then the names and URLs. */
  finish(): MatchedValue[] {
    const narrowFirst = [...this.#blocks.values()].sort((a, b) => a.end - a.start - (b.end - b.start));
    for (const { start, end, matches, match_count } of narrowFirst) {
      for (const { entry } of this.#addresses.slice(start, end)) {
        entry.matches.push(...matches.slice(0, MAX_LISTED - entry.matches.length));
        entry.match_count += match_count;
      }
    }
    const others = [...this.#inventory.values()]
      .filter(({ kind, match_count }) => kind !== 'ip' && match_count > 0)
      .sort((a, b) => ((a.kind === b.kind ? a.value < b.value : a.kind < b.kind) ? -1 : 1));
    return [
      ...this.#addresses.map(({ entry }) => entry).filter(({ match_count }) => match_count > 0),
      ...others,
    ];
  }

  #talliesFor({ path, stated }: Mention): (Tally | undefined)[] {
    const text = stated.trim();
    if (path === 'url:value') {
      const host = WEB_HOST.exec(text)?.[1];
      if (host && PLAIN_HOST.test(host) && !this.#inventory.has(host)) return [];
      if (/^\w+:\/\//.test(text)) return [this.#entryFor(text)];
      // Feeds often leave the scheme out.
      return [this.#entryFor(`http://${text}`), this.#entryFor(`https://${text}`)];
    }
    if (PLAIN_HOST.test(text)) return [this.#inventory.get(text)];
    return [CIDR.test(text) ? this.#tallyForBlock(text) : this.#entryFor(text)];
  }

  #entryFor(text: string): MatchedValue | undefined {
    return this.#inventory.get(tryAssetValue(text)?.value ?? '');
  }

  #tallyForBlock(text: string): Tally | undefined {
    const range = tryRange(text);
    if (!range) return undefined;
    if (range.first === range.last) return this.#inventory.get(addressText(range.first));
    const [start, end] = [this.#countBelow(range.first), this.#countBelow(range.last + 1n)];
    if (start === end) return undefined;
    const key = `${range.first}-${range.last}`;
    if (!this.#blocks.has(key)) this.#blocks.set(key, { start, end, matches: [], match_count: 0 });
    return this.#blocks.get(key);
  }

  #countBelow(bound: bigint): number {
    let [low, high] = [0, this.#addresses.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#addresses[middle]?.number ?? bound) < bound) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
