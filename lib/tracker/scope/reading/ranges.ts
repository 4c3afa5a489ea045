import { quote, Refusal } from '../../../core/refusal.ts';
import { AddressSet } from '../../values/address-set.ts';
import {
  addressText,
  type Interval,
  looksLikeRange,
  notARange,
  parseRange,
  rangeText,
} from '../../values/addresses.ts';
import { MAX_RANGES_OF_A_VALUE } from './limits.ts';

/** nmap lets each octet be `*`, or a list of numbers and spans with open ends. */
const OCTETS = /^((?:[\d*,-]+\.){3}[\d*,-]+)(?:\/(\d{1,2}))?$/;
const SPACED_MASK = /^([\d.]+)\s+(?:(?:net)?mask\s+)?(255\.[\d.]+)$/i;

export interface TypedRanges {
  /** Canonical, lowest first. */
  cidrs: string[];
  /** Where it stands for more than it may seem to. */
  warning?: string;
}

function plain(typed: string): string {
  return typed.trim().replaceAll('–', '-').replace(SPACED_MASK, '$1/$2');
}

function hasOctetRanges(text: string): boolean {
  return /[*,-]/.test(text) && OCTETS.test(text);
}

/** Whether text is meant as one or more ranges, and not as a name, a URL or one address. */
export function spellsRanges(typed: string): boolean {
  const text = plain(typed);
  return looksLikeRange(text) || hasOctetRanges(text);
}

/** The values of one octet, widened to whole blocks of `step`. */
function valuesOf(typed: string, octet: string, step: number): number[] {
  const values = new Set<number>();
  for (const part of new Set(octet.split(','))) {
    const [whole, from, dash, to] =
      /^(0|[1-9]\d{0,2})?(?:(-)(0|[1-9]\d{0,2})?)?$/.exec(part === '*' ? '-' : part) ?? [];
    const first = Number(from ?? 0);
    const last = dash ? Number(to ?? 255) : first;
    if (!whole || last > 255)
      throw notARange(typed, 'each number must be from 0 to 255, without a leading zero');
    if (last < first) throw notARange(typed, 'it ends before it starts');
    for (let value = first - (first % step); value <= (last | (step - 1)); value++) values.add(value);
  }
  return [...values].sort((a, b) => a - b);
}

function parseOctets(typed: string, octets: string[], prefix: number): readonly Interval[] {
  if (prefix > 32) throw notARange(typed, 'the prefix length must be from 0 to 32');
  let intervals: Interval[] = [{ first: 0n, last: 0n }];
  // From the last octet to the first, so that adjacent blocks are merged before they are multiplied.
  for (const [at, octet] of [...octets.entries()].reverse()) {
    const hostBits = Math.max(0, Math.min(8, 8 * (at + 1) - prefix));
    const size = 1n << BigInt(8 * (3 - at));
    const below = intervals;
    intervals = [];
    for (const value of valuesOf(typed, octet, 1 << hostBits)) {
      for (const part of below) {
        const [first, last] = [BigInt(value) * size + part.first, BigInt(value) * size + part.last];
        const previous = intervals.at(-1);
        if (previous?.last === first - 1n) previous.last = last;
        else intervals.push({ first, last });
      }
      if (intervals.length > MAX_RANGES_OF_A_VALUE)
        throw new Refusal('invalid', `${quote(typed)} stands for more than ${MAX_RANGES_OF_A_VALUE} ranges`);
    }
  }
  return intervals;
}

function hostBitsWarning(typed: string, range: Interval, base: string): string | undefined {
  const { first } = parseRange(base);
  if (first === range.first) return undefined;
  return `${quote(typed)} has host bits set: it means all of ${rangeText(range)}, not only ${addressText(first)}`;
}

/** Reads a CIDR block, a netmask, a span, one address, or any of nmap's octet ranges. */
export function readRanges(typed: string): TypedRanges {
  const text = plain(typed);
  if (hasOctetRanges(text)) {
    // As a range it would start at 0.0.0.0/8, and it is more likely a bullet or a minus sign.
    if (text.startsWith('-')) throw notARange(typed, 'it starts with a dash');
    const [octets = '', prefix] = text.split('/');
    const intervals = parseOctets(typed, octets.split('.'), Number(prefix ?? 32));
    const cidrs = intervals.map(rangeText);
    const shown = `${cidrs.slice(0, 3).join(', ')}${cidrs.length > 3 ? ` and ${cidrs.length - 3} more` : ''}`;
    const { size } = new AddressSet(intervals);
    // A comma or a final dash can be mere punctuation, and a prefix widens each address.
    return /[,/]|\d-$/.test(text)
      ? { cidrs, warning: `${quote(typed)} means ${size} addresses, as in nmap: ${shown}` }
      : { cidrs };
  }
  const range = parseRange(text);
  const [base = '', prefix] = text.split('/');
  const warning = prefix && hostBitsWarning(typed, range, base);
  return { cidrs: [rangeText(range)], ...(warning && { warning }) };
}

/** For a call that is about one range. */
export function readRange(typed: string): { cidr: string; warning?: string } {
  const { cidrs, ...rest } = readRanges(typed);
  if (cidrs.length === 1) return { cidr: cidrs[0] as string, ...rest };
  throw new Refusal(
    'invalid',
    `${quote(typed)} stands for ${cidrs.length} ranges; mark it in a scope list, or with assets/scope/bulk`,
  );
}
