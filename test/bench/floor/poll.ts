import { Hono } from 'hono';
import type { Db } from '../../../lib/platform/db.ts';
import { BLOCK_LABEL } from '../../../lib/taxii/v1/blocks.ts';

const BATCH_BLOCKS = 1000;
const NAMESPACE = 'http://taxii.mitre.org/messages/taxii_xml_binding-1.1';

interface Batch {
  markup: Uint8Array | null;
  label: string;
  id: number;
}

async function* pollResponse(db: Db, name: string): AsyncGenerator<Uint8Array> {
  const label = db.unsafe(BLOCK_LABEL);
  yield Buffer.from(`<Poll_Response xmlns="${NAMESPACE}" message_id="1" collection_name="${name}">`);
  for (let after = { label: '-infinity', id: 0 }; ; ) {
    const [batch] = await db<[Batch]>`
      select max(label) as label, (array_agg(id))[count(*)] as id, string_agg(
        convert_to('<Content_Block><Content_Binding binding_id="' || binding_id || '"/><Content>', 'UTF8')
          || content || convert_to('</Content><Timestamp_Label>'
          || to_char(label at time zone 'utc', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')
          || '</Timestamp_Label></Content_Block>', 'UTF8'), '') as markup
      from (
        select ${label} as label, id, binding_id, content from content_blocks b
        where (${label}, id) > (${after.label}::timestamptz, ${after.id}::int) and (
          select true from collection_to_content_block
          where collection_id = (select id from data_collections where name = ${name}) and content_block_id = b.id
          limit 1)
        order by ${label}, id limit ${BATCH_BLOCKS}
      ) found`;
    if (!batch.markup) break;
    yield batch.markup;
    after = batch;
  }
  yield Buffer.from('</Poll_Response>');
}

export function pollRoute(db: Db): Hono {
  return new Hono().post('/', async (c) => {
    const parts = pollResponse(db, /collection_name="([^"]*)"/.exec(await c.req.text())[1]);
    const body = new ReadableStream({
      async pull(controller) {
        const { done, value } = await parts.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
    });
    return new Response(body, { headers: { 'Content-Type': 'application/xml' } });
  });
}
