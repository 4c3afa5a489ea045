import { parseAssetValue, tryAssetValue } from '../values/asset-value.ts';
import type { observationKinds } from '../vocabularies.ts';

export type ObservationKind = (typeof observationKinds)[number];

/** Normalises a value as for an asset. A URL may also be one that no asset could be, such as `/admin`. */
export function canonicalObservation(kind: ObservationKind, text: string): string {
  switch (kind) {
    case 'subdomain':
      return parseAssetValue(text, 'domain').value;
    case 'ip':
      return parseAssetValue(text, 'ip').value;
    case 'url':
    case 'api':
      return tryAssetValue(text, kind)?.value ?? text;
    case 'dns_record':
      return tryAssetValue(text, 'ip')?.value ?? text;
    case 'email':
      return text.toLowerCase();
    default:
      return text;
  }
}
