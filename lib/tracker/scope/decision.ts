import { Refusal } from '../../http/errors.ts';
import { type AssetKind, type AssetValue, canonicalAddress } from '../assets/values.ts';
import type { scopes } from '../vocabularies.ts';
import { AddressSet } from './address-set.ts';
import { addressNumber, type Interval } from './addresses.ts';

export type Scope = (typeof scopes)[number];

/** What people have said about an engagement's assets and ranges. */
export interface Markings {
  assets: { kind: AssetKind; value: string; scope: Scope }[];
  ranges: (Interval & { scope: Scope })[];
}

export interface EngagementScope {
  /** The one scope function. The value need not be an asset. */
  decide(value: AssetValue): Scope;
  /** The addresses that `decide` puts in scope. */
  inScope: AddressSet;
  /** The addresses that `decide` puts out of scope. */
  excluded: AddressSet;
  /** Something has been marked in scope. */
  isDeclared: boolean;
}

/** The values whose markings speak for this one: itself, its host and each wildcard above that. */
export function valuesSpeakingFor({ value, host, address }: AssetValue): string[] {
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
  covers(value: AssetValue): boolean;
} {
  const values = new Set(assets.map((asset) => asset.value));
  const addresses = new AddressSet([...ranges, ...[...values].flatMap(asAddress)]);
  return {
    addresses,
    covers: (value) =>
      value.address !== null && addresses.has(addressNumber(value.address))
        ? true
        : valuesSpeakingFor(value).some((speaker) => values.has(speaker)),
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
  const excluded = coveredBy(markedAs('out_of_scope', markings));
  const { assets, ranges } = markedAs('in_scope', markings);
  // An app's id, such as com.example.app, can also be a stranger's host name. It gives scope to the app alone.
  const apps = new Set(assets.filter((asset) => asset.kind === 'mobile').map((asset) => asset.value));
  const included = coveredBy({ assets: assets.filter((asset) => asset.kind !== 'mobile'), ranges });
  return {
    decide(value) {
      if (excluded.covers(value)) return 'out_of_scope';
      return (value.kind === 'mobile' ? apps.has(value.value) : included.covers(value))
        ? 'in_scope'
        : 'undecided';
    },
    inScope: included.addresses.subtract(excluded.addresses),
    excluded: excluded.addresses,
    isDeclared: assets.length + ranges.length > 0,
  };
}
