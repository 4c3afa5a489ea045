import { Refusal } from '../../core/refusal.ts';
import { AddressSet } from '../values/address-set.ts';
import { addressNumber, type Interval } from '../values/addresses.ts';
import { type AssetValue, canonicalAddress } from '../values/asset-value.ts';
import type { scopes } from '../vocabularies.ts';
import { excludedSites } from './sites.ts';

export type Scope = (typeof scopes)[number];

export const OUT_OF_SCOPE = 'is out of scope';
export const UNDECIDED = 'is not in scope: it is undecided';

/** The scope that people have set on an engagement's assets and ranges. */
export interface Markings {
  assets: (Pick<AssetValue, 'kind' | 'value' | 'host'> & { scope: Scope })[];
  ranges: (Interval & { scope: Scope })[];
}

export interface Decision {
  scope: Scope;
  /** The marked value that decided it, or the address that a marked range holds. */
  by?: string;
}

export interface EngagementScope {
  /** The one scope function. The value need not be an asset. */
  decide(value: AssetValue): Scope;
  explain(value: AssetValue): Decision;
  /** The addresses that `decide` puts in scope. */
  inScope: AddressSet;
  /** The addresses that `decide` puts out of scope. */
  excluded: AddressSet;
  /** Something has been marked in scope. */
  isDeclared: boolean;
}

/** The values whose markings cover this one: itself, its host and each wildcard above that. */
export function valuesCovering({ value, host, address }: AssetValue): string[] {
  const values = host === null || host === value ? [value] : [value, host];
  if (host === null || address !== null) return values;
  for (let dot = host.indexOf('.'); dot !== -1; dot = host.indexOf('.', dot + 1)) {
    values.push(`*${host.slice(dot)}`);
  }
  return values;
}

function asAddress(value: string): Interval[] {
  if (!/^([\d.]+|[\da-f]*:[\da-f:]+)$/.test(value)) return [];
  try {
    if (canonicalAddress(value) !== value) return [];
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
  const number = addressNumber(value);
  return [{ first: number, last: number }];
}

function coveredBy({ assets, ranges }: Markings): {
  addresses: AddressSet;
  /** The marked value that covers this one, or its address if only a range covers it. */
  by(value: AssetValue): string | undefined;
} {
  const values = new Set(assets.map((asset) => asset.value));
  const addresses = new AddressSet([...ranges, ...[...values].flatMap(asAddress)]);
  return {
    addresses,
    by: (value) =>
      valuesCovering(value).find((covering) => values.has(covering)) ??
      (value.address !== null && addresses.has(addressNumber(value.address)) ? value.address : undefined),
  };
}

function markedAs(scope: Scope, { assets, ranges }: Markings): Markings {
  return {
    assets: assets.filter((asset) => asset.scope === scope),
    ranges: ranges.filter((range) => range.scope === scope),
  };
}

/** An exclusion always wins. Otherwise one marking in scope is enough, and the rest is undecided. */
export function scopeOf(markings: Markings): EngagementScope {
  const exclusions = markedAs('out_of_scope', markings);
  const excluded = coveredBy(exclusions);
  const siteAbove = excludedSites(exclusions.assets);
  const { assets, ranges } = markedAs('in_scope', markings);
  // An app's id, such as com.example.app, can also be a stranger's host name. It gives scope to the app alone.
  const apps = new Set(assets.filter((asset) => asset.kind === 'mobile').map((asset) => asset.value));
  const included = coveredBy({ assets: assets.filter((asset) => asset.kind !== 'mobile'), ranges });
  function explain(value: AssetValue): Decision {
    const exclusion = excluded.by(value) ?? siteAbove(value);
    if (exclusion) return { scope: 'out_of_scope', by: exclusion };
    const by = value.kind === 'mobile' ? apps.has(value.value) && value.value : included.by(value);
    return by ? { scope: 'in_scope', by } : { scope: 'undecided' };
  }
  return {
    decide: (value) => explain(value).scope,
    explain,
    inScope: included.addresses.subtract(excluded.addresses),
    excluded: excluded.addresses,
    isDeclared: assets.length + ranges.length > 0,
  };
}
