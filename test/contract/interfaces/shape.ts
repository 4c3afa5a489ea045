/** A compact description of a value. Text is short for `{ is }`, and `#Name` stands for that entry. */
export type Shape = string | Details;

export interface Details {
  is?: string;
  /** The name of an optional field ends in `?`. */
  fields?: Record<string, Shape>;
  /** The items of a list, or the values of a map. */
  of?: Shape;
  or?: Shape[];
  values?: unknown[];
  min?: number;
  max?: number;
  format?: string;
  default?: unknown;
  takes?: Shape;
  gives?: Shape;
}

/** One interface, by the name of each command, route, tool, setting or export. */
export type Surface = Record<string, Shape>;

export function compact(details: Details): Shape {
  const kept = Object.entries(details).filter(([, value]) => value !== undefined);
  return kept.length === 1 && details.is ? details.is : Object.fromEntries(kept);
}

export function fieldName(name: string, required: boolean): string {
  return required ? name : `${name}?`;
}

const bound = (limit?: number) => (Math.abs(limit ?? 0) === Number.MAX_SAFE_INTEGER ? undefined : limit);

/** Keeps what a caller depends on of a JSON Schema, and drops the prose. */
export function shapeOfSchema(schema): Shape {
  if (schema.$ref) return `#${schema.$ref.split('/').at(-1)}`;
  const choices = schema.anyOf ?? schema.oneOf ?? (Array.isArray(schema.type) ? schema.type : undefined);
  if (choices) {
    const { anyOf, oneOf, default: fallback, ...shared } = schema;
    const or = choices.map((each) =>
      shapeOfSchema(typeof each === 'string' ? { ...shared, type: each } : each),
    );
    return compact({ or, default: fallback });
  }
  if (schema.allOf && !schema.type) throw new Error('Intersections cannot be recorded');
  const inner = schema.items ?? schema.additionalProperties;
  const fields = Object.entries(schema.properties ?? {}).map(([name, field]) => [
    fieldName(name, schema.required?.includes(name)),
    shapeOfSchema(field),
  ]);
  return compact({
    is: schema.properties ? undefined : (schema.type ?? 'any'),
    fields: schema.properties && Object.fromEntries(fields),
    of: typeof inner === 'object' ? shapeOfSchema(inner) : undefined,
    values: 'const' in schema ? [schema.const] : schema.enum,
    min: bound(schema.minimum ?? schema.exclusiveMinimum ?? schema.minLength ?? schema.minItems),
    max: bound(schema.maximum ?? schema.exclusiveMaximum ?? schema.maxLength ?? schema.maxItems),
    format: schema.format ?? schema.pattern,
    default: schema.default,
  });
}
