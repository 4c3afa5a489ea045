import { isJsonObject, type JsonObject } from '../../formats/json/object.ts';
import { type Comparison, parsePattern } from '../patterns/parse.ts';
import { PatternError } from '../patterns/tokens.ts';
import { readEmail, readHash, readHost, readUrl, readValue, refang, type Value } from './value.ts';

export interface NamedValue extends Value {
  /** As the object spells it. */
  stated: string;
  /** Such as `file:hashes.SHA-256`. */
  path: string;
  /** Null in an observable. */
  operator: '=' | 'IN' | 'ISSUBSET' | null;
  /** It satisfies its indicator's pattern by itself. */
  alone: boolean;
}

type Reader = (text: string) => Value | undefined;
type Place = Pick<Comparison, 'objectType' | 'path'>;

function readers(...groups: [Reader, string][]): Map<unknown, Reader> {
  return new Map(groups.flatMap(([reader, names]) => names.split(' ').map((name) => [name, reader])));
}

/** The observables whose value is an address or a name. */
export const HOST_TYPES = ['ipv4-addr', 'ipv6-addr', 'domain-name', 'hostname', 'x-opencti-hostname'];

const READERS_BY_TYPE = readers(
  [readHost, HOST_TYPES.join(' ')],
  [readUrl, 'url'],
  [readEmail, 'email-addr'],
);
const READERS_BY_REFERENCE = readers(
  [readHost, 'src_ref dst_ref resolves_to_refs'],
  [readEmail, 'from_ref sender_ref to_refs cc_refs bcc_refs'],
);
const HASHED_TYPES = ['file', 'artifact', 'x509-certificate'];

/** The types that can name a value. A change needs a migration that has the stored rows read again. */
export const VALUE_TYPES: readonly string[] = [
  ...['indicator', 'observed-data', ...HASHED_TYPES],
  ...(READERS_BY_TYPE.keys() as Iterable<string>),
];

function readOtherHash(text: string): Value | undefined {
  const hash = readHash(text);
  return hash && { kind: 'hash', text: hash.text };
}

function readerAt({ objectType, path }: Place): Reader | undefined {
  const [last = '', before, earlier] = path.filter((step) => typeof step === 'string').reverse();
  if (last === 'value') return before ? READERS_BY_REFERENCE.get(before) : READERS_BY_TYPE.get(objectType);
  if (before !== 'hashes') return undefined;
  // Not the hash of a certificate, or of a part of a file.
  const isOfFile = earlier ? earlier.endsWith('_ref') : objectType !== 'x509-certificate';
  return isOfFile && /^sha[-_]?256$/i.test(last) ? readHash : readOtherHash;
}

function pathText({ objectType, path }: Place): string {
  const steps = path.map((step) => (typeof step === 'string' ? `.${step}` : `[${step.index}]`));
  return `${objectType}:${steps.join('').slice(1)}`;
}

function valuesAt(
  place: Place,
  texts: unknown[],
  operator: NamedValue['operator'],
  alone: boolean,
): NamedValue[] {
  const read = readerAt(place);
  if (!read) return [];
  const path = pathText(place);
  const named: NamedValue[] = [];
  for (const stated of texts) {
    if (typeof stated !== 'string') continue;
    const fitting = read(refang(stated));
    // A value in the wrong place, such as a URL given as a name, can be found but satisfies nothing.
    const value = fitting ?? readValue(stated);
    if (value)
      named.push({ kind: value.kind, text: value.text, stated, path, operator, alone: alone && !!fitting });
  }
  return named;
}

function inComparison(comparison: Comparison): NamedValue[] {
  const { operator, negated, values, alone } = comparison;
  if (negated || (operator !== '=' && operator !== 'IN' && operator !== 'ISSUBSET')) return [];
  const texts = values.map(({ kind, text }) => (kind === 'string' || kind === 'hex' ? text : null));
  return valuesAt(comparison, texts, operator, alone);
}

function inObservable(objectType: unknown, { value, hashes }: JsonObject): NamedValue[] {
  if (typeof objectType !== 'string') return [];
  if (!HASHED_TYPES.includes(objectType))
    return valuesAt({ objectType, path: ['value'] }, [value], null, false);
  return Object.entries(isJsonObject(hashes) ? hashes : {}).flatMap(([algorithm, hash]) =>
    valuesAt({ objectType, path: ['hashes', algorithm] }, [hash], null, false),
  );
}

/** The values in an indicator's pattern, or why they cannot be read. */
export function readIndicator({
  pattern,
  pattern_type,
}: JsonObject): NamedValue[] | 'malformed' | 'not STIX' {
  // STIX 2.0 has no pattern_type.
  if (!/^stix$/i.test(typeof pattern_type === 'string' ? pattern_type : 'stix')) return 'not STIX';
  try {
    return parsePattern(typeof pattern === 'string' ? pattern : '').flatMap(inComparison);
  } catch (error) {
    if (error instanceof PatternError) return 'malformed';
    throw error;
  }
}

/** The addresses, blocks, names, URLs, e-mail addresses and hashes in a pattern or an observable. */
export function valuesNamedBy(type: string, object: JsonObject): NamedValue[] {
  if (type === 'indicator') {
    const named = readIndicator(object);
    return typeof named === 'string' ? [] : named;
  }
  if (type !== 'observed-data') return inObservable(type, object);
  // STIX 2.0 keeps its observables inside.
  const inner = isJsonObject(object.objects) ? Object.values(object.objects).filter(isJsonObject) : [];
  return inner.flatMap((observable) => inObservable(observable.type, observable));
}
