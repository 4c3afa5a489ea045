import { Hono } from 'hono';
import type { Db } from '../../../lib/platform/db.ts';

const headers = { 'Content-Type': 'application/taxii+json;version=2.1' };

/** The table keeps three members in columns, and the rest as JSON. */
const OBJECT_JSON = `
  textsend(concat('{"type":"', type, '","spec_version":"', spec_version, '","id":"', id, '",'))
  || substr(json_send(serialized_data), 2)`;

interface Stix {
  id: string;
  type: string;
  spec_version: string;
  modified: string;
}

/** One round trip and one transaction: the write lock, the versions that are new, and the status. */
async function addObjects(db: Db, rootId: string, collectionId: string, objects: Stix[]): Promise<string> {
  const column = (valueFor: (object: Stix) => string): string => objects.map(valueFor).join('\x1e');
  const count = objects.length;
  const id = crypto.randomUUID();
  const details = JSON.stringify({
    successes: objects.map(({ id, modified }) => ({ id, version: modified })),
  });
  await db.batch([
    db`
      update opentaxii_collection
      set last_date_added = greatest(last_date_added, clock_timestamp() at time zone 'utc')
        + ${count}::int * interval '1 microsecond'
      where id = ${collectionId}`,
    db`
      insert into opentaxii_stixobject (
        pk, collection_id, date_added, id, type, spec_version, spec_version_implied, version, version_text,
        came_first, serialized_data)
      select (${id.slice(0, -4)}::text || lpad(to_hex(place), 4, '0'))::uuid, ${collectionId}::uuid,
        (select last_date_added from opentaxii_collection where id = ${collectionId})
          + (place - ${count}::int) * interval '1 microsecond',
        id, type, spec_version, false, version::timestamp, version, stored = '{}', body::json
      from (
        select *, array(
          select n.version from opentaxii_stixobject n
          where n.collection_id = ${collectionId} and n.id between posted.id and posted.id
          order by n.id, n.version) as stored
        from unnest(
          string_to_array(${column((object) => object.id)}::text, chr(30)),
          string_to_array(${column((object) => object.type)}::text, chr(30)),
          string_to_array(${column((object) => object.spec_version)}::text, chr(30)),
          string_to_array(${column((object) => object.modified)}::text, chr(30)),
          string_to_array(${column(({ id, type, spec_version, ...rest }) => JSON.stringify(rest))}::text, chr(30))
        ) with ordinality posted (id, type, spec_version, version, body, place)
        offset 0
      ) posted
      where stored = '{}' or version::timestamp <> all(stored)`,
    db`
      insert into opentaxii_job (
        id, api_root_id, status, request_timestamp, completed_timestamp,
        total_count, success_count, failure_count, pending_count, details)
      values (${id}, ${rootId}, 'complete', now(), now(), ${count}, ${count}, 0, 0, ${details})`,
  ]);
  return `{"id":"${id}","status":"complete","total_count":${count},"success_count":${count},"failure_count":0,"pending_count":0,${details.slice(1)}`;
}

/** The latest versions. A row that came first can only be outdone by one that did not. */
async function readPage(db: Db, collectionId: string, after: string, limit: number): Promise<Buffer> {
  const [page] = await db<[{ items: Uint8Array | null; last: string; count: number }]>`
    select string_agg(body, ',') as items, max(date_added) as last, count(*)
    from (
      select date_added, ${db.unsafe(OBJECT_JSON)} as body from opentaxii_stixobject o
      where collection_id = ${collectionId} and date_added > ${after}::timestamp and case
        when came_first is not true then (
          select true from opentaxii_stixobject n
          where n.collection_id = ${collectionId} and n.id between o.id and o.id and n.version > o.version
          order by n.id, n.version limit 1)
        when (
          select true from opentaxii_stixobject n where n.collection_id = ${collectionId} and n.came_first is not true
          order by n.id, n.version limit 1
        ) then (
          select true from opentaxii_stixobject n
          where n.collection_id = ${collectionId} and n.id between o.id and o.id and n.version > o.version
            and n.came_first is not true
          order by n.id, n.version limit 1)
        end is null
      order by date_added, id, version limit ${limit}
    ) page`;
  if (!page.items) return Buffer.from('{}');
  const more = page.count === limit ? `"more":true,"next":"${page.last}",` : '';
  return Buffer.concat([Buffer.from(`{${more}"objects":[`), page.items, Buffer.from(']}')]);
}

export function objectRoutes(db: Db): Hono {
  return new Hono()
    .put('/:collection/', async (c) => {
      await db`
        insert into opentaxii_collection (id, api_root_id, title, is_public, is_public_write)
        values (${c.req.param('collection')}, ${c.req.param('root')}, 'Floor', false, false)`;
      return c.json({});
    })
    .post('/:collection/objects/', async (c) => {
      const { objects } = await c.req.json();
      const status = await addObjects(db, c.req.param('root'), c.req.param('collection'), objects);
      return new Response(status, { status: 202, headers });
    })
    .get('/:collection/objects/', async (c) => {
      const { next = '-infinity', limit } = c.req.query();
      const page = await readPage(db, c.req.param('collection'), next, Number(limit));
      return new Response(page as Uint8Array<ArrayBuffer>, { headers });
    })
    .get('/:collection/objects/:id/', async (c) => {
      const id = c.req.param('id');
      const [{ type, spec_version, rest }] = await db<[Stix & { rest: string }]>`
        select type, spec_version, serialized_data::text as rest from opentaxii_stixobject
        where collection_id = ${c.req.param('collection')} and id = ${id}
        order by version desc limit 1`;
      const members = `"type":"${type}","spec_version":"${spec_version}","id":"${id}",${rest.slice(1)}`;
      return new Response(`{"objects":[{${members}]}`, { headers });
    });
}
