import { z } from 'zod';
import { flag, line, text, word } from '../../formats/input/fields.ts';
import { asObject, asText, isJsonObject } from '../../formats/json/object.ts';
import { MAX_DOCUMENT_DEPTH, nestsTooDeep } from './json.ts';

const MAX_PATH_LENGTH = 4096;
const MAX_NAME_LENGTH = 256;
const MAX_VALUE_LENGTH = 16_384;
const MAX_BODY_LENGTH = 500_000;
const MAX_PARAMETERS = 500;
const MAX_HEADERS = 200;

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const TOKEN_RULE = "must be letters, digits and !#$%&'*+-.^_`|~";
/** A line break in a header would start another header. */
const ONE_LINE = /^[\P{Cc}\t]*$/u;
const ONE_LINE_RULE = 'must not contain line breaks or other control characters';

const places = ['query', 'path', 'header', 'cookie'] as const;
export const valueTypes = ['string', 'integer', 'number', 'boolean', 'array', 'object'] as const;

export const parameterSchema = z.object({
  name: z.string(),
  in: z.enum(places),
  value: z.string().optional(),
  type: z.enum(valueTypes).optional(),
  required: z.boolean().optional(),
  description: z.string().optional(),
});
export type Parameter = z.output<typeof parameterSchema>;

export const methodInput = z
  .string()
  .trim()
  .regex(/^[A-Za-z][A-Za-z_-]{0,31}$/, 'must be an HTTP method such as GET, POST, PUT, PATCH or DELETE')
  .toUpperCase();

export const pathInput = line(MAX_PATH_LENGTH)
  .refine((path) => !/^(https?|wss?):\/\//i.test(path), 'must be a path such as /users, without the host')
  .transform((path) => (path.startsWith('/') ? path : `/${path}`));

const valueInput = z.preprocess((value) => asText(value) ?? value, text(MAX_VALUE_LENGTH));

/** Also takes a bare name, and OpenAPI's words for the value and its type. */
function toParameter(given: unknown): unknown {
  if (typeof given === 'string') return { name: given };
  if (!isJsonObject(given)) return given;
  const { example, schema, ...own } = given;
  const { type, example: fromSchema, default: standard } = asObject(schema);
  const fields = { value: example ?? fromSchema ?? standard, type, ...own };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value != null));
}

const parameterInput = z
  .strictObject({
    name: line(MAX_NAME_LENGTH),
    in: word(places).default('query'),
    value: valueInput.optional(),
    type: word(valueTypes).optional(),
    required: flag().optional(),
    description: text(MAX_VALUE_LENGTH).optional(),
  })
  .superRefine(({ name, in: place, value = '' }, context) => {
    if (place === 'header' && !TOKEN.test(name))
      context.addIssue({ code: 'custom', path: ['name'], message: TOKEN_RULE });
    if ((place === 'header' || place === 'cookie') && !ONE_LINE.test(value))
      context.addIssue({ code: 'custom', path: ['value'], message: ONE_LINE_RULE });
  });

/** Null is an empty list, and `{a: 1}` is `[{name: 'a', value: 1}]`. */
function toNamedList(given: unknown): unknown {
  if (given === null) return [];
  return isJsonObject(given) ? Object.entries(given).map(([name, value]) => ({ name, value })) : given;
}

/** Counts before it checks any item, so that a huge list is refused at once. */
export function boundedList<Item extends z.ZodType>(item: Item, max: number): z.ZodType<z.output<Item>[]> {
  return z.preprocess((given, context) => {
    if (Array.isArray(given) && given.length > max)
      context.addIssue({ code: 'custom', message: `must have at most ${max} items` });
    return given;
  }, z.array(item).max(max));
}

export const parametersInput = z.preprocess(
  toNamedList,
  boundedList(z.preprocess(toParameter, parameterInput), MAX_PARAMETERS),
);

export const headerValueInput = text(MAX_VALUE_LENGTH).regex(ONE_LINE, ONE_LINE_RULE).trim();

/** Also takes `Name: value`. */
export function toHeader(given: unknown): unknown {
  if (typeof given !== 'string') return given;
  const [name, ...value] = given.split(':');
  return { name, value: value.join(':') };
}

const headerInput = z.strictObject({
  name: z.string().trim().max(MAX_NAME_LENGTH).regex(TOKEN, TOKEN_RULE),
  value: z.preprocess((value) => asText(value) ?? value ?? '', headerValueInput),
});

/** A repeated name becomes one header, as HTTP allows. */
export function joinHeaders(headers: { name: string; value: string }[]): Record<string, string> {
  const joined = new Map<string, [string, string]>();
  for (const { name, value } of headers) {
    const key = name.toLowerCase();
    const earlier = joined.get(key);
    const separator = key === 'cookie' ? '; ' : ', ';
    joined.set(key, earlier ? [earlier[0], earlier[1] + separator + value] : [name, value]);
  }
  return Object.fromEntries(joined.values());
}

export const headersInput = z
  .preprocess(toNamedList, boundedList(z.preprocess(toHeader, headerInput), MAX_HEADERS))
  .transform(joinHeaders)
  .describe('Also an object of names and values, which is how replies give it');

export const bodyInput = z
  .preprocess((given, context) => {
    if (typeof given !== 'object' || given === null) return given;
    if (!nestsTooDeep(given)) return JSON.stringify(given);
    context.addIssue({ code: 'custom', message: `must not nest deeper than ${MAX_DOCUMENT_DEPTH} levels` });
    return z.NEVER;
  }, text(MAX_BODY_LENGTH).nullable())
  .describe('Text. An object or a list is stored as its JSON');
