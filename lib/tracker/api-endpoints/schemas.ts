import { z } from 'zod';
import { flag, text } from '../../formats/input/fields.ts';
import { asObject, isJsonObject } from '../../formats/json/object.ts';
import { converted } from '../operations/fields.ts';
import { commaList, listQuery, searchText, sortBy } from '../operations/lists.ts';
import { canonicalHost, MAX_VALUE_BYTES, parseAssetValue } from '../values/asset-value.ts';
import {
  bodyInput,
  boundedList,
  headersInput,
  headerValueInput,
  methodInput,
  parameterSchema,
  parametersInput,
  pathInput,
} from './request-parts.ts';

export const MAX_BULK_ENDPOINTS = 10_000;
export const MAX_BULK_BYTES = 32 * 1024 * 1024;
export const MAX_SUMMARY_LENGTH = 1000;
const MAX_NOTES_LENGTH = 100_000;
const MAX_SOURCE_URL_LENGTH = 16_384;

export const endpointSchema = z
  .object({
    id: z.int(),
    pentest_id: z.int(),
    asset_id: z.int(),
    method: z.string(),
    path: z.string(),
    base_path: z.string().nullable(),
    summary: z.string().nullable(),
    parameters: z.array(parameterSchema),
    headers: z.record(z.string(), z.string()),
    request_body: z.string().nullable(),
    content_type: z.string().nullable(),
    auth: z.string().nullable(),
    tested: z.boolean(),
    notes: z.string().nullable(),
    source_url: z.string().nullable(),
  })
  .meta({ id: 'ApiEndpoint' });
export type Endpoint = z.output<typeof endpointSchema>;

export const endpointChanges = z
  .strictObject({
    method: methodInput,
    path: pathInput,
    base_path: pathInput.nullable(),
    summary: text(MAX_SUMMARY_LENGTH).nullable(),
    parameters: parametersInput,
    headers: headersInput,
    request_body: bodyInput,
    content_type: headerValueInput.nullable(),
    auth: text(MAX_SUMMARY_LENGTH).nullable(),
    tested: flag(),
    notes: text(MAX_NOTES_LENGTH).nullable(),
    source_url: text(MAX_SOURCE_URL_LENGTH).nullable(),
  })
  .partial();
export type EndpointChanges = z.output<typeof endpointChanges>;

export const endpointFields = endpointChanges.extend({ method: methodInput.default('GET'), path: pathInput });
export type EndpointInput = z.output<typeof endpointFields>;

function withJsonType(given: unknown): unknown {
  const { request_body: body } = asObject(given);
  const isStructured = isJsonObject(body) || Array.isArray(body);
  return isStructured ? { content_type: 'application/json', ...asObject(given) } : given;
}

export const endpointInput = z.preprocess(withJsonType, endpointFields);

/** One endpoint may have hundreds of faults, so a list is checked only a little past its first faulty one. */
function cutAfterFirstFault(given: unknown): unknown {
  if (!Array.isArray(given) || given.length > MAX_BULK_ENDPOINTS) return given;
  const first = given.findIndex((item) => !endpointInput.safeParse(item).success);
  return first < 0 ? given : given.slice(0, first + 20);
}

export const bulkInput = z
  .strictObject({
    items: z.preprocess(cutAfterFirstFault, boundedList(endpointInput, MAX_BULK_ENDPOINTS)).optional(),
    document: z
      .unknown()
      .optional()
      .describe('OpenAPI 2 or 3, a HAR file or a Postman collection, as JSON or YAML text or as an object'),
    host: converted(text(MAX_VALUE_BYTES), canonicalHost)
      .optional()
      .describe("Leaves out a recording's requests to other hosts"),
  })
  .refine(
    ({ items, document }) => (items === undefined) !== (document === undefined),
    'must have either items or document',
  )
  .refine(({ items, host }) => !(items && host), 'can have host only together with document');

export const bulkResult = z.object({
  format: z.enum(['items', 'openapi', 'har', 'postman']),
  created: z.int(),
  skipped: z.int().describe('Requests whose method and path the asset already had'),
  items: z.array(endpointSchema).describe('The endpoints that were created'),
  warnings: z.array(z.string()),
});
export type EndpointBulkResult = z.output<typeof bulkResult>;

export const endpointQuery = listQuery.extend({
  q: searchText,
  method: commaList(methodInput),
  path: pathInput.optional(),
  tested: flag().optional(),
  sort: sortBy(['id', 'path', 'method', 'tested'], 'id'),
});
export type EndpointQuery = z.output<typeof endpointQuery>;

export const exportQuery = z.strictObject({
  base_url: converted(text(MAX_VALUE_BYTES), (url) => parseAssetValue(url, 'api').value)
    .optional()
    .describe("Takes the place of the asset's address. A path in it replaces each base_path"),
});
