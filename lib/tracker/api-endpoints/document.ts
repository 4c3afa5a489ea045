import { quote, Refusal } from '../../core/refusal.ts';
import { describe } from '../../formats/input/parse.ts';
import { parseJson } from '../../formats/json/bounds.ts';
import { asObject, isJsonObject, type JsonObject } from '../../formats/json/object.ts';
import { toUrl } from '../../formats/text/url.ts';
import { readYaml } from '../../formats/yaml/read.ts';
import { MAX_DOCUMENT_DEPTH, nestsTooDeep } from './json.ts';
import { readHar } from './readers/har.ts';
import { readOpenApi } from './readers/openapi.ts';
import { readPostman } from './readers/postman.ts';
import { type Draft, ReadingState } from './readers/shared.ts';
import { type EndpointInput, endpointFields, MAX_BULK_ENDPOINTS, MAX_SUMMARY_LENGTH } from './schemas.ts';
import { type OwningAsset, targetOf } from './target.ts';

/** YAML is far slower to read than JSON. */
const MAX_YAML_BYTES = 4 * 1024 * 1024;

const readers = { openapi: readOpenApi, har: readHar, postman: readPostman };

export interface ReadDocument {
  format: keyof typeof readers;
  endpoints: EndpointInput[];
  /** Requests with the method and path of an earlier one. */
  repeats: number;
  warnings: string[];
}

function parseText(text: string): unknown {
  if (!/^\s*[{[]/.test(text)) {
    return readYaml(new TextEncoder().encode(text), 'document', MAX_YAML_BYTES, { typed: true }).value;
  }
  return parseJson(text.trim(), 'document');
}

function recognise(given: unknown): [ReadDocument['format'], JsonObject] {
  const document = asObject(typeof given === 'string' ? parseText(given) : given);
  if (nestsTooDeep(document))
    throw new Refusal('invalid', `document nests deeper than ${MAX_DOCUMENT_DEPTH} levels`);
  if (document.openapi ?? document.swagger) {
    if (isJsonObject(document.paths ?? {})) return ['openapi', document];
    throw new Refusal('invalid', 'The paths of an OpenAPI document must be an object');
  }
  if (Array.isArray(asObject(document.log).entries)) return ['har', document];
  // Postman's own API wraps a collection.
  const collection = asObject(document.collection ?? document);
  if (Array.isArray(collection.item)) return ['postman', collection];
  throw new Refusal(
    'invalid',
    'document is not OpenAPI 2 or 3, a HAR file or a Postman collection (version 2)',
  );
}

/** Leaves out what cannot be stored, such as a binary body: one odd request must not fail the whole import. */
function storable(draft: Draft, reading: ReadingState): EndpointInput | undefined {
  const fields: JsonObject = { ...draft, summary: draft.summary?.slice(0, MAX_SUMMARY_LENGTH) };
  const first = endpointFields.safeParse(fields, { error: describe });
  if (first.success) return first.data;

  const request = quote(`${draft.method} ${draft.path}`);
  for (const { path, message } of first.error.issues) {
    const [field = '', index] = path as [string?, number?];
    if (field === 'method' || field === 'path') {
      reading.warn(`${request} was left out: its ${field} ${message}`);
      return undefined;
    }
    const list = fields[field];
    const isItem = index !== undefined && Array.isArray(list);
    if (isItem && !list[index]) continue;
    const part = isItem ? `${quote(list[index].name)} in ${field}` : field;
    reading.warn(`${request}: ${part} was left out: it ${message}`);
    if (isItem) list[index] = undefined;
    else fields[field] = undefined;
  }
  const kept = Object.entries(fields).map(([name, value]) => [
    name,
    Array.isArray(value) ? value.filter(Boolean) : value,
  ]);
  return endpointFields.safeParse(Object.fromEntries(kept)).data;
}

function hostOf({ source_url: url = '' }: Draft): string | undefined {
  const full = url.includes('://') ? url : `https://${url}`;
  if (url.startsWith('/') || !toUrl(full)) return undefined;
  const host = new URL(full).hostname.replace(/^\[|[\].]$/g, '');
  return host.includes('{') ? undefined : host;
}

export function keyOf({ method, path }: Pick<EndpointInput, 'method' | 'path'>): string {
  return `${method} ${path}`;
}

/** Reads a document's endpoints, one for each method and path. */
export function readDocument(given: unknown, asset: OwningAsset, onlyHost?: string): ReadDocument {
  const [format, document] = recognise(given);
  const reading = new ReadingState();
  const assetHasPath = Boolean(targetOf(asset)?.path);
  const found = new Map<string, { endpoint: EndpointInput; isForeign: boolean }>();
  let repeats = 0;
  for (const draft of readers[format](document, reading)) {
    reading.spend(draft.path.length);
    const host = hostOf(draft);
    if (onlyHost && host && host !== onlyHost) continue;
    const isForeign = host !== undefined && host !== (onlyHost ?? asset.host);
    if (isForeign)
      reading.warn(`Requests to ${quote(host)} are filed under this asset; set host to keep one host only`);
    // The asset's own path is more reliable than the document's as the API's base path.
    if (format === 'openapi' && assetHasPath) draft.base_path = undefined;

    const endpoint = storable(draft, reading);
    if (!endpoint) continue;
    const earlier = found.get(keyOf(endpoint));
    if (earlier) repeats++;
    if (!earlier || (earlier.isForeign && !isForeign)) found.set(keyOf(endpoint), { endpoint, isForeign });
    if (found.size > MAX_BULK_ENDPOINTS)
      throw new Refusal('too_large', `document has more than ${MAX_BULK_ENDPOINTS} endpoints`);
  }
  if (found.size === 0) reading.warn('No endpoints were found in the document');
  const endpoints = [...found.values()].map(({ endpoint }) => endpoint);
  return { format, endpoints, repeats, warnings: [...reading.warnings] };
}
