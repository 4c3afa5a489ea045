import { asList, asObject, asText, isJsonObject, type JsonObject } from '../../../formats/json/object.ts';
import { isJsonType } from '../json.ts';
import { valueTypes } from '../request-parts.ts';
import { PLACEHOLDER } from '../target.ts';
import { References, typeOf } from './references.ts';
import { type Draft, exampleText, formBody, isFormType, type ReadingState, splitUrl } from './shared.ts';
import { xmlExample } from './xml-example.ts';

export const openApiMethods = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace'];

interface Source {
  document: JsonObject;
  refs: References;
  reading: ReadingState;
}

function textOf(value: unknown, { reading }: Source): string | undefined {
  const text = asText(value);
  reading.spend(text?.length);
  return text;
}

/** An operation's parameter replaces its path's parameter of the same name and place. */
function declaredParameters(item: JsonObject, operation: JsonObject, source: Source): JsonObject[] {
  const all = [...asList(item.parameters), ...asList(operation.parameters)]
    .map((parameter) => source.refs.resolve(parameter))
    .filter(({ name }) => name !== undefined);
  return [
    ...new Map(all.map((one) => [`${textOf(one.in, source)} ${textOf(one.name, source)}`, one])).values(),
  ];
}

function parameterOf(parameter: JsonObject, source: Source): Draft['parameters'][number] {
  const { refs } = source;
  const schema = refs.resolve(parameter.schema ?? parameter);
  const required = parameter.in === 'path' || parameter.required === true;
  const type = typeOf(schema);
  return {
    name: asText(parameter.name) ?? '',
    in: asText(parameter.in)?.toLowerCase() ?? 'query',
    value: exampleText(refs.statedExample(parameter) ?? (required ? refs.inventExample(schema) : undefined)),
    type: valueTypes.find((known) => known === type),
    required,
    description: textOf(parameter.description, source),
  };
}

/** Authors often give a body's example as JSON text. Any other text is a value, which JSON quotes. */
function isWrittenOut(example: string, schema: JsonObject): boolean {
  if (typeOf(schema) === 'string') return schema.format === 'binary';
  return /^\s*([{["]|(true|false|null|-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?)\s*$)/.test(example);
}

function bodyOf(type: string, media: JsonObject, source: Source): Partial<Draft> {
  const { refs } = source;
  const stated = refs.statedExample(media);
  const content_type = type.includes('*') ? undefined : type;
  const isVerbatim = media['x-verbatim'] === true || !isJsonType(type);
  if (typeof stated === 'string' && (isVerbatim || isWrittenOut(stated, refs.resolve(media.schema))))
    return {
      content_type: content_type ?? (isVerbatim ? undefined : 'application/json'),
      request_body: stated,
    };
  const example = stated ?? refs.inventExample(media.schema);
  if (isFormType(type) && isJsonObject(example)) {
    const fields = Object.entries(example).map(([name, value]) => ({ name, value: exampleText(value) }));
    return formBody(type, fields);
  }
  if (example === undefined) return { content_type };
  if (content_type && typeof example === 'object' && /[/+]xml\b/i.test(type))
    return { content_type, request_body: xmlExample(example, media.schema, source) };
  // JSON on one line is also valid as JSON Lines and as YAML.
  if (content_type && !/json|yaml/i.test(type)) return { content_type, request_body: asText(example) };
  return { content_type: content_type ?? 'application/json', request_body: JSON.stringify(example) };
}

function preferredType(types: string[]): string | undefined {
  return types.find(isJsonType) ?? types.find(isFormType) ?? types[0];
}

function requestBodyOf(operation: JsonObject, declared: JsonObject[], source: Source): Partial<Draft> {
  const content = new Map(source.refs.entries(source.refs.resolve(operation.requestBody).content));
  const type = preferredType([...content.keys()]);
  if (type !== undefined) return bodyOf(type, source.refs.resolve(content.get(type)), source);

  // OpenAPI 2 keeps the body among the parameters.
  const consumes = asList(operation.consumes ?? source.document.consumes).map(
    (one) => textOf(one, source) ?? '',
  );
  const body = declared.find((parameter) => parameter.in === 'body');
  if (body) return bodyOf(preferredType(consumes) ?? 'application/json', body, source);
  const fields = declared.filter((parameter) => parameter.in === 'formData');
  if (fields.length === 0) return {};
  const pairs = fields.map((field) => parameterOf({ ...field, required: true }, source));
  return formBody(consumes.find(isFormType) ?? '', pairs);
}

function authOf(operation: JsonObject, source: Source): string | undefined {
  const { document, refs } = source;
  const requirements = operation.security ?? document.security;
  if (!Array.isArray(requirements)) return undefined;
  const schemes = asObject(asObject(document.components).securitySchemes ?? document.securityDefinitions);
  const describe = ([key]: [string, unknown]): string => {
    const scheme = refs.resolve(schemes[key]);
    if (scheme.type === 'apiKey')
      return `API key ${textOf(scheme.name, source)} in ${textOf(scheme.in, source)}`;
    return textOf(scheme.scheme ?? scheme.type, source)?.toLowerCase() ?? key;
  };
  const choices = requirements.map(
    (all) => refs.entries(refs.resolve(all)).map(describe).join(' and ') || 'none',
  );
  return [...new Set(choices)].join(' or ') || 'none';
}

function basePathOf(item: JsonObject, operation: JsonObject, source: Source): string | undefined {
  const [server] = [operation, item, source.document].flatMap(({ servers }) => asList(servers).slice(0, 1));
  const { url = source.document.basePath, variables } = asObject(server);
  const filled = (textOf(url, source) ?? '').replace(
    PLACEHOLDER,
    (written, name: string) => textOf(asObject(asObject(variables)[name]).default, source) ?? written,
  );
  const { path } = splitUrl(filled);
  return path === '/' ? undefined : path;
}

function draftOf(
  method: string,
  path: string,
  item: JsonObject,
  operation: JsonObject,
  source: Source,
): Draft {
  const declared = declaredParameters(item, operation, source);
  return {
    method,
    path,
    base_path: basePathOf(item, operation, source),
    summary: textOf(operation.summary ?? item.summary ?? operation.description, source),
    parameters: declared
      .filter((parameter) => parameter.in !== 'body' && parameter.in !== 'formData')
      .map((parameter) => parameterOf(parameter, source)),
    headers: [],
    ...requestBodyOf(operation, declared, source),
    auth: textOf(operation['x-auth'], source) ?? authOf(operation, source),
  };
}

/** Reads the operations under `paths` of OpenAPI 2 or 3. */
export function* readOpenApi(document: JsonObject, reading: ReadingState): Generator<Draft> {
  const refs = new References(document, reading);
  const source = { document, refs, reading };
  for (const [path, given] of refs.entries(document.paths)) {
    if (path.startsWith('x-')) continue;
    const item = Object.fromEntries([...refs.entries(refs.resolve(given)), ...refs.entries(given)]);
    // `query` and `additionalOperations` came with OpenAPI 3.2.
    const usual = Object.entries(item).filter(([key]) =>
      [...openApiMethods, 'query'].includes(key.toLowerCase()),
    );
    for (const [method, operation] of [...usual, ...refs.entries(item.additionalOperations)]) {
      yield draftOf(method, path, item, refs.resolve(operation), source);
    }
    // Where our own export puts what OpenAPI 3.1 has no place for.
    for (const other of asList(item['x-other-operations']).map(asObject)) {
      const ownPath = textOf(other.path, source) ?? path;
      const draft = draftOf(
        textOf(other.method, source) ?? '',
        ownPath,
        item,
        asObject(other.operation),
        source,
      );
      const inOwnQuery = new Set(splitUrl(ownPath).parameters.map(({ name }) => name));
      yield {
        ...draft,
        parameters: draft.parameters.filter((one) => one.in !== 'query' || !inOwnQuery.has(one.name)),
      };
    }
  }
}
