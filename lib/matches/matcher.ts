import { createYielder } from '../core/time-slices.ts';
import type { NamedValue } from '../taxii/values/named.ts';
import { readHost, readUrl, type Value } from '../taxii/values/value.ts';
import { WantedValues } from '../taxii/values/wanted.ts';
import { addressNumber } from '../tracker/values/addresses.ts';
import { type Inventory, MAX_LISTED } from './inventory.ts';
import type { Match, MatchedValue } from './schemas.ts';

type Tally = Pick<MatchedValue, 'matches' | 'match_count'>;

/** Compares the addresses, names and URLs in a feed with those of an engagement. */
export class Matcher {
  readonly #wanted = new WantedValues([]);
  readonly #entries = new Map<Value, MatchedValue>();
  /** One tally for each CIDR block, so that its addresses are visited once however many objects name it. */
  readonly #blocks = new Map<string, Tally & { inside: MatchedValue[] }>();

  static async of(inventory: Inventory): Promise<Matcher> {
    const matcher = new Matcher();
    const yieldIfDue = createYielder();
    for (const entry of inventory.values()) {
      const value = (entry.kind === 'url' ? readUrl : readHost)(entry.value);
      if (!value) continue;
      matcher.#wanted.add(value);
      matcher.#entries.set(value, entry);
      await yieldIfDue();
    }
    return matcher;
  }

  /** Every object that can match has one of these keys. */
  get keys(): number[] {
    return this.#wanted.keys;
  }

  /** Takes what one object names. A value that it repeats counts once. */
  add(values: NamedValue[], describe: (named: NamedValue, how: Match['how']) => Match): void {
    const counted = new Set<Tally>();
    for (const named of values) {
      const isBlock = named.kind === 'ip' && named.text.includes('/');
      for (const tally of isBlock ? [this.#tallyForBlock(named)] : this.#entriesFor(named)) {
        if (counted.has(tally)) continue;
        counted.add(tally);
        if (tally.match_count++ < MAX_LISTED)
          tally.matches.push(describe(named, isBlock ? 'range' : 'exact'));
      }
    }
  }

  /** Call once. Gives the matched addresses in order, then the names and URLs. */
  finish(): MatchedValue[] {
    const narrowFirst = [...this.#blocks.values()].sort((a, b) => a.inside.length - b.inside.length);
    for (const { inside, matches, match_count } of narrowFirst) {
      for (const entry of inside) {
        entry.matches.push(...matches.slice(0, MAX_LISTED - entry.matches.length));
        entry.match_count += match_count;
      }
    }
    const matched = [...this.#entries.values()].filter(({ match_count }) => match_count > 0);
    const addresses = matched
      .filter(({ kind }) => kind === 'ip')
      .map((entry) => ({ number: addressNumber(entry.value), entry }))
      .sort((a, b) => Number(a.number - b.number));
    const others = matched
      .filter(({ kind }) => kind !== 'ip')
      .sort((a, b) => ((a.kind === b.kind ? a.value < b.value : a.kind < b.kind) ? -1 : 1));
    return [...addresses.map(({ entry }) => entry), ...others];
  }

  #entriesFor(named: Value): MatchedValue[] {
    const entries = this.#wanted.matching(named).flatMap((value) => this.#entries.get(value) ?? []);
    // A look-up lets a bare host find a URL that is no more than that host. Here a URL matches only URLs.
    return named.kind === 'url' ? entries.filter(({ kind }) => kind === 'url') : entries;
  }

  #tallyForBlock(block: Value): Tally {
    const tally = this.#blocks.get(block.text) ?? {
      inside: this.#entriesFor(block),
      matches: [],
      match_count: 0,
    };
    this.#blocks.set(block.text, tally);
    return tally;
  }
}
