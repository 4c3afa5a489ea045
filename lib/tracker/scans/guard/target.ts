import { Refusal } from '../../../core/refusal.ts';
import {
  addressNumber,
  addressText,
  type Interval,
  looksLikeRange,
  parseRange,
  rangeText,
} from '../../values/addresses.ts';
import { parseAssetValue } from '../../values/asset-value.ts';
import { type ToolId, tools } from '../tools/index.ts';

export const MAX_TARGET_ADDRESSES = 65_536n;

/** A target in canonical form. Without a range it is a name. */
export interface ScanTarget {
  text: string;
  range?: Interval;
}

export function sizeOf({ first, last }: Interval): bigint {
  return last - first + 1n;
}

function readTarget(text: string): ScanTarget {
  if (looksLikeRange(text)) {
    const range = parseRange(text);
    return { text: sizeOf(range) === 1n ? addressText(range.first) : rangeText(range), range };
  }
  const { kind, value } = parseAssetValue(text);
  if (kind === 'domain') return { text: value };
  if (kind !== 'ip') throw new Refusal('invalid', 'it is a URL; give its host alone');
  return { text: value, range: { first: addressNumber(value), last: addressNumber(value) } };
}

/** Reads one address, range or name, and refuses what this tool cannot be aimed at. */
export function parseTarget(tool: ToolId, typed: string): ScanTarget {
  const { text, range } = readTarget(typed);
  if (tools[tool].takes === 'domain') {
    if (range) throw new Refusal('invalid', `${tool} takes a domain, not an address`);
    return { text: text.replace(/^\*\./, '') };
  }
  if (text.startsWith('*')) throw new Refusal('invalid', `${tool} takes one name, not a wildcard`);
  if (range && sizeOf(range) > MAX_TARGET_ADDRESSES) {
    throw new Refusal('invalid', `a target can hold at most ${MAX_TARGET_ADDRESSES} addresses; split it`);
  }
  return { text, range };
}
