import { type Comparison, parsePattern } from '../taxii/patterns/parse.ts';
import type { Match } from './schemas.ts';

/** An address, range, name or URL as a STIX object states it. */
export type Mention = Pick<Match, 'path' | 'operator' | 'stated'>;

export type Properties = Record<string, unknown>;

const OBSERVABLE_TYPES = ['ipv4-addr', 'ipv6-addr', 'domain-name', 'hostname', 'url'];
const ADDRESS_REFERENCES: unknown[] = ['src_ref', 'dst_ref', 'resolves_to_refs'];

export const SEARCHED_TYPES = ['indicator', 'observed-data', ...OBSERVABLE_TYPES];

export function isProperties(value: unknown): value is Properties {
  return typeof value === 'object' && value !== null;
}

/** A bound that is absent or unreadable does not limit. */
export function isCurrent({ revoked, valid_from, valid_until }: Properties, now: number): boolean {
  const instant = (bound: unknown): number => (typeof bound === 'string' ? Date.parse(bound) : Number.NaN);
  return !(revoked === true || instant(valid_from) > now || instant(valid_until) <= now);
}

function comparesAddress({ objectType, path }: Comparison): boolean {
  if (path.at(-1) !== 'value') return false;
  if (path.length === 1) return OBSERVABLE_TYPES.includes(objectType);
  return ADDRESS_REFERENCES.includes(path.at(typeof path.at(-2) === 'string' ? -2 : -3));
}

function pathText({ objectType, path }: Comparison): string {
  const steps = path.map((step) => (typeof step === 'string' ? `.${step}` : `[${step.index}]`));
  return `${objectType}:${steps.join('').slice(1)}`;
}

function inPattern(pattern: string): Mention[] {
  const mentions: Mention[] = [];
  for (const comparison of parsePattern(pattern)) {
    const { operator, negated, values } = comparison;
    if (operator !== '=' && operator !== 'IN' && operator !== 'ISSUBSET') continue;
    if (negated || !comparesAddress(comparison)) continue;
    const path = pathText(comparison);
    for (const { kind, text } of values)
      if (kind === 'string') mentions.push({ path, operator, stated: text });
  }
  return mentions;
}

function inObservable(type: unknown, value: unknown): Mention[] {
  const holdsOne = typeof type === 'string' && OBSERVABLE_TYPES.includes(type) && typeof value === 'string';
  return holdsOne ? [{ path: `${type}:value`, operator: null, stated: value }] : [];
}

/** Undefined for an indicator in another language, such as YARA. Throws `PatternError`. */
export function mentionsIn(type: string, object: Properties): Mention[] | undefined {
  if (type === 'indicator') {
    // STIX 2.0 has no pattern_type.
    if ((object.pattern_type ?? 'stix') !== 'stix') return undefined;
    return inPattern(typeof object.pattern === 'string' ? object.pattern : '');
  }
  if (type !== 'observed-data') return inObservable(type, object.value);
  // STIX 2.0 keeps its observables inside.
  const inner = isProperties(object.objects) ? Object.values(object.objects).filter(isProperties) : [];
  return inner.flatMap((observable) => inObservable(observable.type, observable.value));
}
