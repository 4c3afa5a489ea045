import { createYielder } from '../../core/time-slices.ts';
import type { JsonObject } from '../../formats/json/object.ts';
import { isJsonType, nestsTooDeep } from './json.ts';
import { openApiMethods } from './readers/openapi.ts';
import type { Parameter } from './request-parts.ts';
import type { Endpoint } from './schemas.ts';
import { PLACEHOLDER, prefixOf, splitQuery, type Target } from './target.ts';

const securitySchemes = {
  basic: { type: 'http', scheme: 'basic' },
  bearer: { type: 'http', scheme: 'bearer' },
};

/** Encodes what a URL cannot hold, braces included. */
function encoded(text: string): string {
  return text.replace(/%(?![\da-f]{2})|[^\w%/:@!$&'()*+,;=.~-]/giu, encodeURIComponent);
}

/** Literal text at the even indexes, and placeholder names at the odd ones. */
function partsOf({ path }: Endpoint): string[] {
  return splitQuery(path)[0]
    .split(PLACEHOLDER)
    .map((part, at) => (at % 2 ? part : encoded(part)));
}

/** Stored text parsed as JSON, unless that would round a number or look like a `$ref`. */
function parsed(text: string): unknown {
  if (/\d{16}|\de\+?\d{3}|"(\$|\\u0024)/i.test(text)) return text;
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'string' || nestsTooDeep(value) ? text : value;
  } catch {
    return text;
  }
}

function describeParameter({ name, in: place, value, type = 'string', ...rest }: Parameter): JsonObject {
  return {
    name,
    in: place,
    description: rest.description,
    required: place === 'path' || rest.required,
    schema: type === 'array' ? { type, items: {} } : { type },
    example: value === undefined || type === 'string' ? value : typedExample(value, type),
  };
}

function typedExample(value: string, type: string): unknown {
  const example = parsed(value);
  return type === 'array' && !Array.isArray(example) ? [example] : example;
}

/** `shared` is the path as the document spells it, perhaps with another endpoint's placeholder names. */
function parametersOf(endpoint: Endpoint, shared: string[]): JsonObject[] {
  const others = new Set(endpoint.parameters);
  const inPath = partsOf(endpoint).flatMap((own, at): Parameter[] => {
    if (at % 2 === 0) return [];
    const named = endpoint.parameters.filter(({ name }) => name === own);
    const stored = named.find((one) => one.in === 'path') ?? named.find((one) => one.in === 'query');
    if (stored) others.delete(stored);
    return [{ ...stored, name: shared[at] ?? own, in: 'path' }];
  });
  const inQuery = [...new URLSearchParams(splitQuery(endpoint.path)[1])];
  const all: Parameter[] = [
    ...inPath,
    ...inQuery.map(([name, value]) => ({ name, in: 'query' as const, value })),
    ...Object.entries(endpoint.headers).map(([name, value]) => ({ name, in: 'header' as const, value })),
    ...[...others].filter((parameter) => parameter.in !== 'path'),
  ];
  const distinct = new Map<string, Parameter>();
  for (const parameter of all) {
    const key = `${parameter.in} ${parameter.in === 'header' ? parameter.name.toLowerCase() : parameter.name}`;
    if (parameter.name && key !== 'header content-type' && !distinct.has(key)) distinct.set(key, parameter);
  }
  return [...distinct.values()].map(describeParameter);
}

function jsonExampleOf(body: string): JsonObject {
  const quoted = /^"([^"\\\p{Cc}]*)"$/u.exec(body)?.[1];
  if (quoted !== undefined) return { schema: { type: 'string' }, example: quoted };
  const example = parsed(body);
  // Without the mark, an import would quote a body that is malformed on purpose.
  return typeof example === 'string' ? { example, 'x-verbatim': true } : { example };
}

function requestBodyOf({ request_body: body, content_type, headers }: Endpoint): JsonObject | undefined {
  const stated = Object.entries(headers).find(([name]) => /^content-type$/i.test(name))?.[1] ?? content_type;
  if (body === null && !content_type) return undefined;
  const type = stated?.includes('/') ? stated : '*/*';
  if (body === null) return { content: { [type]: {} } };
  return { content: { [type]: isJsonType(type) ? jsonExampleOf(body) : { example: body } } };
}

function operationOf(endpoint: Endpoint, shared: string[]): JsonObject {
  const scheme = endpoint.auth?.toLowerCase() ?? '';
  return {
    operationId: `endpoint${endpoint.id}`,
    summary: endpoint.summary ?? undefined,
    description: endpoint.notes ?? undefined,
    parameters: parametersOf(endpoint, shared),
    requestBody: requestBodyOf(endpoint),
    responses: { default: { description: 'Not recorded' } },
    security: Object.hasOwn(securitySchemes, scheme) ? [{ [scheme]: [] }] : undefined,
    'x-auth': endpoint.auth ?? undefined,
    'x-tested': endpoint.tested,
  };
}

/** Describes an asset's endpoints as OpenAPI 3.1. */
export async function toOpenApi(
  title: string,
  endpoints: Endpoint[],
  target: Target | undefined,
): Promise<JsonObject> {
  const pause = createYielder();
  const serverAt = (prefix: string): string => (target?.origin ?? '') + encoded(prefix) || '/';
  const usual = serverAt(endpoints[0] ? prefixOf(endpoints[0], target) : (target?.path ?? ''));
  // OpenAPI counts `/a/{id}` and `/a/{name}` as one path.
  const byShape = new Map<string, { parts: string[]; item: JsonObject; others: JsonObject[] }>();
  for (const endpoint of endpoints) {
    const parts = partsOf(endpoint);
    const shape = parts.filter((_, at) => at % 2 === 0).join('{}');
    const entry = byShape.get(shape) ?? { parts, item: {}, others: [] };
    byShape.set(shape, entry);

    const url = serverAt(prefixOf(endpoint, target));
    const operation = { ...operationOf(endpoint, entry.parts), ...(url !== usual && { servers: [{ url }] }) };
    const method = endpoint.method.toLowerCase();
    if (openApiMethods.includes(method) && !entry.item[method]) entry.item[method] = operation;
    else entry.others.push({ method: endpoint.method, path: endpoint.path, operation });
    await pause();
  }
  const paths = [...byShape.values()].map(({ parts, item, others }) => [
    parts.map((part, at) => (at % 2 ? `{${part}}` : part)).join(''),
    others.length > 0 ? { ...item, 'x-other-operations': others } : item,
  ]);
  return {
    openapi: '3.1.0',
    info: { title, version: '1' },
    servers: [{ url: usual }],
    paths: Object.fromEntries(paths),
    components: { securitySchemes },
  };
}
