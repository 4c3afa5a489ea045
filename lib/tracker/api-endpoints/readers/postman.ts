import { asList, asObject, asText, isJsonObject, type JsonObject } from '../../../formats/json/object.ts';
import { toHeader } from '../request-parts.ts';
import { type Draft, formBody, type Pair, type ReadingState, sortHeaders, splitUrl } from './shared.ts';

/** How often a variable's value may itself name a variable. */
const MAX_VARIABLE_DEPTH = 4;
const VARIABLE = /\{\{([^{}]+)\}\}/g;

const rawTypes = new Map([
  ['json', 'application/json'],
  ['xml', 'application/xml'],
  ['html', 'text/html'],
  ['javascript', 'application/javascript'],
]);

type Fill = (value: unknown) => string;

/** What a request takes from the folders above it. Variables are listed innermost first. */
interface Inherited {
  variables: Map<string, string | undefined>[];
  auth?: string;
}

function pairsOf(list: unknown, fill: Fill): Pair[] {
  return asList(list)
    .map((given) => asObject(toHeader(given)))
    .filter(({ disabled, key, name, id }) => disabled !== true && (key ?? name ?? id))
    .map(({ key, name, id, value }) => ({ name: fill(key ?? name ?? id), value: fill(value) }));
}

function filler({ variables }: Inherited, reading: ReadingState): Fill {
  const fill = (value: unknown, depth = 0): string =>
    (asText(value) ?? '').replace(VARIABLE, (written, name: string) => {
      const known = variables.find((scope) => scope.has(name))?.get(name);
      if (!known || depth === MAX_VARIABLE_DEPTH) return written;
      reading.spend(known.length);
      return fill(known, depth + 1);
    });
  return (value) => fill(value);
}

function urlOf(url: unknown): unknown {
  if (!isJsonObject(url)) return url;
  if (url.raw) return url.raw;
  const joined = (parts: unknown, separator: string): string =>
    asText(parts) ?? asList(parts).map(asText).join(separator);
  const port = asText(url.port);
  const query = pairsOf(url.query, (value) => asText(value) ?? '').map(
    ({ name, value }) => `${name}=${value}`,
  );
  return [
    `${asText(url.protocol) ?? 'https'}://${joined(url.host, '.')}${port ? `:${port}` : ''}`,
    `/${joined(url.path, '/').replace(/^\//, '')}`,
    query.length > 0 ? `?${query.join('&')}` : '',
  ].join('');
}

function graphqlBody({ query, variables }: JsonObject, fill: Fill): string {
  // Joined as text, because the variables need not be valid JSON before Postman fills them.
  return `{"query":${JSON.stringify(fill(query))},"variables":${fill(variables).trim() || '{}'}}`;
}

function bodyOf(body: JsonObject, header: string | undefined, fill: Fill): Partial<Draft> {
  if (body.disabled === true) return {};
  if (body.mode === 'urlencoded') return formBody('', pairsOf(body.urlencoded, fill));
  if (body.mode === 'formdata') return formBody('multipart/form-data', pairsOf(body.formdata, fill));
  if (body.mode === 'graphql')
    return {
      request_body: graphqlBody(asObject(body.graphql), fill),
      content_type: header ?? 'application/json',
    };
  if (body.mode === 'file' || !body.raw) return {};
  const language = asText(asObject(asObject(body.options).raw).language) ?? '';
  return { request_body: fill(body.raw), content_type: header ?? rawTypes.get(language) ?? 'text/plain' };
}

function authOf(holder: JsonObject): string | undefined {
  const type = asText(asObject(holder.auth).type);
  return type === 'inherit' ? undefined : type?.replace('noauth', 'none');
}

function draftOf(item: JsonObject, inherited: Inherited, reading: ReadingState): Draft {
  const request = isJsonObject(item.request) ? item.request : { url: item.request };
  const fill = filler(inherited, reading);
  const url = fill(urlOf(request.url));
  const { authority, path, parameters } = splitUrl(url);
  const inPath = pairsOf(asObject(request.url).variable, fill);
  const sorted = sortHeaders(pairsOf(asText(request.header)?.split(/\r?\n/) ?? request.header, fill));
  return {
    method: asText(request.method) ?? 'GET',
    path: path.replace(VARIABLE, '{$1}').replace(/\/:([\w-]+)/g, '/{$1}'),
    // An unknown `{{baseUrl}}` stands for the asset, with the asset's own path.
    base_path: authority === '' || authority.includes('{{') ? undefined : '/',
    summary: asText(item.name),
    parameters: [
      ...inPath.map(({ name, value }) => ({ name, in: 'path', value: value || undefined })),
      ...parameters,
    ],
    ...sorted,
    ...bodyOf(asObject(request.body), sorted.content_type, fill),
    auth: authOf(request) ?? sorted.auth ?? inherited.auth,
    source_url: url,
  };
}

function* walk(item: JsonObject, above: Inherited, reading: ReadingState): Generator<Draft> {
  const own = pairsOf(item.variable, (value) => asText(value) ?? '');
  const inherited = {
    variables: [new Map(own.map(({ name, value }) => [name, value])), ...above.variables],
    auth: authOf(item) ?? above.auth,
  };
  reading.spend();
  if (asObject(item.request).url ?? asText(item.request)) yield draftOf(item, inherited, reading);
  else if (item.request) reading.warn('Requests without a URL were left out');
  for (const child of asList(item.item)) yield* walk(asObject(child), inherited, reading);
}

/** Reads a collection of version 2.0 or 2.1. Its scripts are ignored. */
export function readPostman(collection: JsonObject, reading: ReadingState): Generator<Draft> {
  return walk(collection, { variables: [] }, reading);
}
