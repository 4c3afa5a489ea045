import assert from 'node:assert/strict';
import type { Exchange } from '../exchange.ts';
import { memoryGrowth } from '../memory.ts';
import { counted, SCALE } from '../scale.ts';
import { timed, type Workload } from '../workload.ts';

export const NAMESPACE = 'http://taxii.mitre.org/messages/taxii_xml_binding-1.1';
const BLOCKS = 100_000 * SCALE;

export const SERVICES = `
services:
  - {id: inbox, type: INBOX, properties: {path: /inbox, authentication_required: false}}
  - {id: poll, type: POLL, properties: {path: /poll, authentication_required: false}}
collections:
  - {name: feed, service_ids: [inbox, poll]}
`;

function send({ server }: Pick<Exchange, 'server'>, path: string, body: string) {
  return fetch(server.url + path, {
    method: 'POST',
    headers: { 'Content-Type': 'application/xml', Connection: 'close' },
    body,
  });
}

async function fill(exchange: Exchange, count: number) {
  await exchange.manage('sync', SERVICES);
  await exchange.server.sql(`
    insert into content_blocks (date_created, timestamp_label, binding_id, content_is_xml, content)
    select now(), timestamptz '2024-01-01Z' + n * interval '1 ms', 'urn:stix.mitre.org:xml:1.2', true,
      convert_to(rpad('<Package xmlns="urn:example" n="' || n || '"><Title>', 582, 'x') || '</Title></Package>', 'UTF8')
    from generate_series(0, ${count - 1}) n;
    insert into collection_to_content_block (collection_id, content_block_id)
    select feed.id, block.id from data_collections feed, content_blocks block;
    update data_collections set volume = ${count}`);
}

/** Reads one whole poll as it streams, and checks that every block comes once and in order. */
async function pollAll(exchange: Pick<Exchange, 'server'>, count: number) {
  const response = await send(
    exchange,
    '/poll',
    `<Poll_Request xmlns="${NAMESPACE}" message_id="2" collection_name="feed"/>`,
  );
  let seen = 0;
  let unread = '';
  for await (const chunk of response.body) {
    const text = unread + Buffer.from(chunk).toString('latin1');
    const complete = text.lastIndexOf('>') + 1;
    for (const [, number] of text.slice(0, complete).matchAll(/ n="(\d+)"/g))
      assert.equal(Number(number), seen++);
    unread = text.slice(complete);
  }
  assert.equal(seen, count);
}

export const poll: Workload = {
  name: 'poll',
  description: `TAXII 1.1 poll of ${counted(BLOCKS)} blocks`,
  unit: 'blocks/s',
  async prepare(exchange) {
    await fill(exchange, BLOCKS);
    const polling = (side: Pick<Exchange, 'server'>) => async () =>
      BLOCKS / (await timed(() => pollAll(side, BLOCKS))).seconds;
    return { parapet: polling(exchange), floor: polling(await exchange.floor()) };
  },
};

export function pollMemory(unscaled: number): Workload {
  const count = unscaled * SCALE;
  return {
    name: `poll-memory-${unscaled / 1000}k`,
    description: `Peak memory growth, polling ${counted(count)} blocks`,
    unit: 'MB',
    async prepare(exchange) {
      await fill(exchange, count);
      return async () => (await memoryGrowth(exchange.server, () => pollAll(exchange, count))) / 1e6;
    },
  };
}
