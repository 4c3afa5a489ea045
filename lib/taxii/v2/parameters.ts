import type { Settings } from '../../config/settings.ts';
import { quote, Refusal } from '../../core/refusal.ts';
import { toInstant } from '../../formats/text/timestamp.ts';
import { oneOf } from '../../formats/text/words.ts';
import { TLP_NAMES, type TlpName, tlpNameOf } from '../tlp/levels.ts';
import { decodeCursor, type Position } from './cursor.ts';
import { type Condition, syntaxOf } from './match/conditions.ts';
import { MATCH_FIELDS } from './match/fields.ts';
import { STIX_ID, TIMESTAMP_RULE, withPlusSign } from './value-syntax.ts';

/** Which versions of an object are wanted: all of them, or any of the three. */
export type VersionChoice = 'all' | { first: boolean; last: boolean; instants: string[] };

export interface ObjectFilter {
  ids?: string[];
  types?: string[];
  /** Only rows with one of these keys in the index of values. A `Condition` must confirm each. */
  valueKeys?: number[];
  /** So many rows have those keys that reading the collection in order beats sorting them. */
  isCommon?: boolean;
  versions: VersionChoice;
  /** Undefined means each object's newest. */
  specVersions?: string[];
  /** The TLP levels that are asked for. */
  levels?: number[];
  /** The highest TLP level that the reader may see. Undefined means all. */
  ceiling: number | undefined;
}

export interface Paging {
  addedAfter: string | undefined;
  after: Position | undefined;
  limit: number;
}

export const LATEST: VersionChoice = { first: false, last: true, instants: [] };

const FILTERS = ['id', 'type', 'version', 'spec_version', ...MATCH_FIELDS].map((field) => `match[${field}]`);

function malformed(name: string, rule: string, value: string): Refusal {
  return new Refusal('invalid', `${name} must be ${rule}, not ${quote(value)}`);
}

function readInstant(text: string): string | undefined {
  return toInstant(withPlusSign(text));
}

/** The query string of a request. Each method reads its parameters, or refuses naming the faulty one. */
export class QueryParameters {
  readonly #query: URLSearchParams;

  constructor(url: string) {
    this.#query = new URLSearchParams(/\?[^#]*/.exec(url)?.[0]);
  }

  ids(): string[] | undefined {
    return this.#list('match[id]', STIX_ID, 'STIX ids');
  }

  types(): string[] | undefined {
    return this.#list('match[type]', /^[\w-]+$/, 'STIX types');
  }

  specVersions(): string[] | undefined {
    return this.#list('match[spec_version]', /^\d+\.\d+$/, 'versions such as 2.1');
  }

  versions(byDefault: VersionChoice = LATEST): VersionChoice {
    const name = 'match[version]';
    const text = this.#once(name);
    if (text === undefined) return byDefault;
    const values = text.split(',').map((part) => {
      const value = part.trim();
      const known = ['first', 'last', 'all'].includes(value) ? value : readInstant(value);
      if (!known) throw malformed(name, `first, last, all or ${TIMESTAMP_RULE}`, value);
      return known;
    });
    const chosen = new Set(values);
    if (chosen.size < values.length) throw new Refusal('invalid', `${name} must not repeat a value`);
    if (chosen.has('all') && chosen.size > 1)
      throw new Refusal('invalid', `In ${name}, all must stand alone`);
    if (chosen.has('all')) return 'all';
    return { first: chosen.delete('first'), last: chosen.delete('last'), instants: [...chosen] };
  }

  levels(): number[] | undefined {
    return this.#read('match[tlp]', `white, ${oneOf(TLP_NAMES)}, separated by commas`, (text) => {
      const names = text.split(',').map(tlpNameOf);
      return names.every(Boolean) ? names.map((name) => TLP_NAMES.indexOf(name as TlpName)) : undefined;
    });
  }

  /** Ignoring a mistyped filter would give the reader more than it asked for. */
  refuseUnknownFilters(): void {
    const unknown = [...this.#query.keys()].find(
      (name) => /^\s*match\s*(\[|%5b)/i.test(name) && !FILTERS.includes(name),
    );
    if (unknown === undefined) return;
    const meant = FILTERS.find((name) => name.toLowerCase() === unknown.toLowerCase());
    throw new Refusal('invalid', `There is no filter ${quote(unknown)}${meant ? `; write ${meant}` : ''}`);
  }

  conditions(): Condition[] {
    return MATCH_FIELDS.filter((field) => field !== 'tlp' && this.#query.has(`match[${field}]`)).flatMap(
      (field) => {
        const { rule, read } = syntaxOf(field);
        return this.#read(`match[${field}]`, rule, read) ?? [];
      },
    );
  }

  addedAfter(): string | undefined {
    return this.#read('added_after', TIMESTAMP_RULE, readInstant);
  }

  /** A required parameter that is one of a few words. */
  choice<Word extends string>(name: string, words: readonly Word[]): Word {
    const word = this.#read(name, oneOf(words), (text) => words.find((each) => each === text));
    if (!word) throw new Refusal('invalid', `${name} is required, and must be ${oneOf(words)}`);
    return word;
  }

  paging({ default_pagination_limit, max_pagination_limit }: Settings['taxii2']): Paging {
    const limit = this.#read('limit', 'a whole number above zero', (text) =>
      /^0*[1-9]\d*$/.test(text) ? Number(text) : undefined,
    );
    return {
      addedAfter: this.addedAfter(),
      // Some clients send an empty `next` for the first page.
      after: this.#once('next')
        ? this.#read('next', 'the value from an earlier page', decodeCursor)
        : undefined,
      limit: Math.min(limit ?? default_pagination_limit, max_pagination_limit),
    };
  }

  refuseAllBut(names: readonly string[]): void {
    const other = [...this.#query.keys()].find((name) => !names.includes(name));
    if (other === undefined) return;
    throw new Refusal('invalid', `Unknown parameter ${quote(other)} (accepted: ${names.join(', ')})`);
  }

  #once(name: string): string | undefined {
    const values = this.#query.getAll(name);
    if (values.length > 1) throw new Refusal('invalid', `${name} may be given only once`);
    return values[0];
  }

  #read<Value>(name: string, rule: string, parse: (text: string) => Value | undefined): Value | undefined {
    const text = this.#once(name);
    if (text === undefined) return undefined;
    const value = parse(text);
    if (value === undefined) throw malformed(name, rule, text);
    return value;
  }

  #list(name: string, shape: RegExp, what: string): string[] | undefined {
    return this.#read(name, `${what}, separated by commas`, (text) => {
      const values = text.split(',').map((value) => value.trim());
      return values.every((value) => shape.test(value)) ? [...new Set(values)] : undefined;
    });
  }
}
