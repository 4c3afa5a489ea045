import { batchesOf } from '../../core/grouping.ts';
import { quote, Refusal } from '../../core/refusal.ts';
import { whenTaken } from '../../db/errors.ts';
import type { JsonObject } from '../../formats/json/object.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { contains, orderBy, type Page, selectPage } from '../operations/lists.ts';
import { found } from '../operations/resources.ts';
import { toCurl } from './curl.ts';
import { keyOf, type ReadDocument } from './document.ts';
import { toOpenApi } from './openapi-export.ts';
import type {
  Endpoint,
  EndpointBulkResult,
  EndpointChanges,
  EndpointInput,
  EndpointQuery,
} from './schemas.ts';
import { type OwningAsset, targetOf } from './target.ts';

function writtenColumns(sql: Sql): Fragment {
  return sql`
    method, path, base_path, summary, parameters, headers, request_body, content_type, auth, tested, notes,
    source_url`;
}

function endpointColumns(sql: Sql): Fragment {
  return sql`id, pentest_id, asset_id, ${writtenColumns(sql)}`;
}

function alreadyThere(endpoint: EndpointInput): string {
  return `The asset already has the endpoint ${quote(keyOf(endpoint))}`;
}

export async function getOwningAsset(sql: Sql, id: number): Promise<OwningAsset> {
  return found(
    await sql<OwningAsset[]>`select kind, value, host from tracker_assets where id = ${id}`,
    'asset',
    id,
  );
}

export async function getEndpoint(sql: Sql, id: number): Promise<Endpoint> {
  const rows = await sql<
    Endpoint[]
  >`select ${endpointColumns(sql)} from tracker_api_endpoints where id = ${id}`;
  return found(rows, 'endpoint', id);
}

export function listEndpoints(sql: Sql, assetId: number, query: EndpointQuery): Promise<Page<Endpoint>> {
  const { q, method, path, tested, sort } = query;
  return selectPage(sql, query, {
    columns: endpointColumns(sql),
    from: sql`tracker_api_endpoints`,
    where: [
      sql`asset_id = ${assetId}`,
      q && contains(sql, q, [sql`(method || ' ' || path)`, sql`summary`, sql`notes`]),
      method && sql`method = any(${method}::text[])`,
      path && sql`path = ${path}`,
      tested !== undefined && sql`tested = ${tested}`,
    ],
    order: orderBy(sql, sort, {
      id: [sql`id`],
      path: [sql`path collate "C"`, sql`method`],
      method: [sql`method`, sql`path collate "C"`],
      tested: [sql`tested`, sql`id`],
    }),
  });
}

/** Inserts, in order, those whose method and path are new to the asset. */
function insertNew(
  sql: Sql,
  assetId: number,
  inputs: (EndpointInput & { imported_as?: string })[],
): Promise<Endpoint[]> {
  const rows = inputs.map(({ parameters = [], headers = {}, tested = false, ...input }) => ({
    ...input,
    parameters,
    headers,
    tested,
  }));
  return sql<Endpoint[]>`
    insert into tracker_api_endpoints (pentest_id, asset_id, imported_as, ${writtenColumns(sql)})
    select (select pentest_id from tracker_assets where id = ${assetId}), ${assetId}, imported_as, ${writtenColumns(sql)}
    from json_populate_recordset(null::tracker_api_endpoints, ${JSON.stringify(rows)}::text::json)
    on conflict do nothing
    returning ${endpointColumns(sql)}`;
}

export async function createEndpoint(sql: Sql, assetId: number, input: EndpointInput): Promise<Endpoint> {
  const [endpoint] = await insertNew(sql, assetId, [input]);
  if (!endpoint) throw new Refusal('conflict', alreadyThere(input));
  return endpoint;
}

export async function createEndpoints(
  sql: Sql,
  assetId: number,
  inputs: EndpointInput[],
): Promise<EndpointBulkResult> {
  const items = await insertNew(sql, assetId, inputs);
  const created = new Set(items.map(keyOf));
  for (const [index, input] of inputs.entries()) {
    if (!created.delete(keyOf(input)))
      throw new Refusal('conflict', `items[${index}]: ${alreadyThere(input)}`);
  }
  return { format: 'items', created: items.length, skipped: 0, items, warnings: [] };
}

/** Never changes a stored endpoint. One whose method or path was edited is known by `imported_as`. */
export async function importEndpoints(
  sql: Sql,
  assetId: number,
  document: ReadDocument,
): Promise<EndpointBulkResult> {
  const { format, endpoints, repeats, warnings } = document;
  const earlier = await sql<{ imported_as: string }[]>`
    select imported_as from tracker_api_endpoints where asset_id = ${assetId} and imported_as is not null`;
  const known = new Set(earlier.map((row) => row.imported_as));
  const fresh = endpoints
    .map((endpoint) => ({ ...endpoint, imported_as: keyOf(endpoint) }))
    .filter(({ imported_as }) => !known.has(imported_as));
  const items = await insertNew(sql, assetId, fresh);
  return {
    format,
    created: items.length,
    skipped: repeats + endpoints.length - items.length,
    items,
    warnings,
  };
}

export async function updateEndpoint(sql: Sql, id: number, changes: EndpointChanges): Promise<Endpoint> {
  const changed = { ...(await getEndpoint(sql, id)), ...changes };
  const [updated] = await sql<[Endpoint]>`
    update tracker_api_endpoints set (${writtenColumns(sql)}) = (
      select ${writtenColumns(sql)}
      from json_populate_record(null::tracker_api_endpoints, ${JSON.stringify(changed)}::text::json))
    where id = ${id}
    returning ${endpointColumns(sql)}`.catch(whenTaken(alreadyThere(changed)));
  return updated;
}

export async function deleteEndpoint(sql: Sql, id: number): Promise<void> {
  await sql`delete from tracker_api_endpoints where id = ${id}`;
}

/** Endpoints of one statement. */
const EXPORT_BATCH = 200;

export async function exportOpenApi(sql: Sql, assetId: number, baseUrl?: string): Promise<JsonObject> {
  const asset = await getOwningAsset(sql, assetId);
  const ids = await sql<
    { id: number }[]
  >`select id from tracker_api_endpoints where asset_id = ${assetId} order by id`;
  const endpoints: Endpoint[] = [];
  for (const some of batchesOf(ids, EXPORT_BATCH)) {
    const rows = await sql<Endpoint[]>`
      select ${endpointColumns(sql)} from tracker_api_endpoints
      where id = any(${some.map(({ id }) => id)}::bigint[]) order by id`;
    endpoints.push(...rows);
  }
  return toOpenApi(asset.value, endpoints, targetOf(asset, baseUrl));
}

export async function exportCurl(sql: Sql, id: number, baseUrl?: string): Promise<{ command: string }> {
  const endpoint = await getEndpoint(sql, id);
  const asset = await getOwningAsset(sql, endpoint.asset_id);
  const target = targetOf(asset, baseUrl);
  if (!target)
    throw new Refusal('invalid', `The asset ${quote(asset.value)} has no single address; give base_url`);
  return { command: toCurl(endpoint, target) };
}
