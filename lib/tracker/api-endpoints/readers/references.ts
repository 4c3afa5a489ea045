import { quote } from '../../../core/refusal.ts';
import { asList, asObject, asText, isJsonObject, type JsonObject } from '../../../formats/json/object.ts';
import type { ReadingState } from './shared.ts';

const MAX_EXAMPLE_DEPTH = 8;
const MAX_EXAMPLE_VALUES = 300;

const examplesByType = new Map<unknown, unknown>([
  ['string', 'string'],
  ['integer', 1],
  ['number', 1],
  ['boolean', true],
  ['date', '2030-01-31'],
  ['date-time', '2030-01-31T12:00:00Z'],
  ['email', 'user@example.com'],
  ['uuid', '00000000-0000-4000-8000-000000000000'],
]);

function decoded(pointer: string): string {
  try {
    return decodeURIComponent(pointer);
  } catch {
    return pointer;
  }
}

export function typeOf({ type }: JsonObject): string | undefined {
  return asText(Array.isArray(type) ? type.find((name) => name !== 'null') : type);
}

/** Follows the `$ref`s of one OpenAPI document, and makes examples from its schemas. Nothing is fetched. */
export class References {
  private readonly document: JsonObject;
  private readonly reading: ReadingState;
  private valuesLeft = 0;

  constructor(document: JsonObject, reading: ReadingState) {
    this.document = document;
    this.reading = reading;
  }

  /** A reference that leads nowhere gives a warning and an empty object. */
  resolve(value: unknown): JsonObject {
    const seen = new Set<string>();
    let node = asObject(value);
    this.reading.spend();
    while (typeof node.$ref === 'string') {
      const { $ref } = node;
      this.reading.spend($ref.length);
      const target = $ref.startsWith('#/') && !seen.has($ref) ? this.at($ref) : undefined;
      if (target === undefined) {
        const cause = $ref.startsWith('#') ? 'leads nowhere' : 'is outside the document and was not followed';
        this.reading.warn(`The reference ${quote($ref)} ${cause}`);
      }
      seen.add($ref);
      node = asObject(target);
    }
    return node;
  }

  /** The example that a parameter or media type states, itself or in its schema. */
  statedExample(holder: JsonObject): unknown {
    const [named] = this.entries(holder.examples);
    const own = holder.example ?? holder['x-example'] ?? (named && this.resolve(named[1]).value);
    return this.counted(own) ?? this.stated(this.resolve(holder.schema ?? holder));
  }

  /** A value that fits a schema. A schema inside itself is left out. */
  inventExample(schema: unknown): unknown {
    this.valuesLeft = MAX_EXAMPLE_VALUES;
    return this.invent(schema, []);
  }

  /** `Object.entries`, counted against the expansion limit, since many references can lead to one large object. */
  entries(value: unknown): [string, unknown][] {
    const entries = Object.entries(asObject(value));
    for (const [name] of entries) this.reading.spend(name.length);
    return entries;
  }

  private at(reference: string): unknown {
    let node: unknown = this.document;
    for (const step of decoded(reference).split('/').slice(1)) {
      const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
      if (typeof node !== 'object' || node === null || !Object.hasOwn(node, key)) return undefined;
      node = (node as JsonObject)[key];
    }
    return node;
  }

  private counted(example: unknown): unknown {
    if (example !== undefined) this.reading.spend(JSON.stringify(example).length);
    return example;
  }

  private stated(schema: JsonObject): unknown {
    return this.counted(schema.example ?? asList(schema.examples)[0] ?? schema.const ?? schema.default);
  }

  private invent(given: unknown, above: JsonObject[]): unknown {
    if (above.length > MAX_EXAMPLE_DEPTH || this.valuesLeft-- <= 0) return undefined;
    const schema = this.resolve(given);
    if (above.includes(schema) || (schema.readOnly === true && above.length > 0)) return undefined;
    const stated = this.stated(schema) ?? this.counted(asList(schema.enum)[0]);
    if (stated !== undefined) return stated;

    const inner = (child: unknown): unknown => this.invent(child, [...above, schema]);
    const type = typeOf(schema);
    if (type === 'array' || schema.items) return [inner(schema.items)].filter((item) => item !== undefined);
    const parts = [
      ...asList(schema.allOf).slice(0, MAX_EXAMPLE_VALUES),
      asList(schema.oneOf ?? schema.anyOf)[0],
    ]
      .filter(isJsonObject)
      .map(inner);
    if (type === 'object' || schema.properties || parts.some(isJsonObject)) {
      const own = this.entries(schema.properties).map(([name, property]) => [name, inner(property)]);
      const fields = [...parts.flatMap((part) => Object.entries(asObject(part))), ...own];
      return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
    }
    return parts[0] ?? examplesByType.get(schema.format) ?? examplesByType.get(type);
  }
}
