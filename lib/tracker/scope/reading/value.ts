import { quote, Refusal } from '../../../core/refusal.ts';
import { prefixOfMask } from '../../values/addresses.ts';
import { type AssetKind, type AssetValue, parseAssetValue, tryAssetValue } from '../../values/asset-value.ts';
import { readRanges, spellsRanges, type TypedRanges } from './ranges.ts';

export function isRangeValue(text: string, kind?: AssetKind): boolean {
  return (kind ?? 'ip') === 'ip' && spellsRanges(text);
}

/** An error message for common ways of writing a target that cannot be marked. */
function whyNotMarked(text: string): string | undefined {
  if (text.includes('://')) return undefined;
  const [, host = '', port, path] = /^(\[[^\]]*\]|[^:/]+)(?::(\d{1,5}))?(\/.*)?$/.exec(text) ?? [];
  const parsed = tryAssetValue(host);
  if (!parsed) return undefined;
  if (parsed.kind === 'domain' && /^\/\d{1,3}$/.test(path ?? ''))
    return 'is a name with a prefix length; write the network as an address, such as 192.0.2.0/24';
  if (path && !/^\/(tcp|udp)$/i.test(path))
    return `has a path but no scheme; write https://${text} or http://${text}`;
  if (port)
    return `names one port, and a marking is on a host or a URL; write ${parsed.value} for the whole host, or https://${host}:${port}/ for the site on that port`;
  const isMask =
    parsed.kind === 'ip' && /^255\./.test(parsed.value) && (prefixOfMask(parsed.value) ?? 32) < 32;
  return isMask ? `is a netmask; write it after its network, as in 192.0.2.0/${parsed.value}` : undefined;
}

/** Parses a value to mark that is not a range. */
export function readAssetValue(text: string, kind?: AssetKind): AssetValue {
  const why = (kind ?? 'ip') === 'ip' || kind === 'domain' ? whyNotMarked(text.trim()) : undefined;
  if (why) throw new Refusal('invalid', `${quote(text)} ${why}`);
  return parseAssetValue(text, kind);
}

/** What one value of a scope list stands for. */
export function readScopeValue(text: string, kind?: AssetKind): AssetValue | TypedRanges {
  return isRangeValue(text, kind) ? readRanges(text) : readAssetValue(text, kind);
}
