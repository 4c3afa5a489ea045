import assert from 'node:assert/strict';
import type { Exchange } from '../exchange.ts';
import { memoryGrowth } from '../memory.ts';
import { timed, type Workload } from '../workload.ts';

const NAMESPACE = 'http://taxii.mitre.org/messages/taxii_xml_binding-1.1';
const BLOCKS_PER_MESSAGE = 5000;

const SERVICES = `
services:
  - {id: inbox, type: INBOX, properties: {path: /inbox, authentication_required: false}}
  - {id: poll, type: POLL, properties: {path: /poll, authentication_required: false}}
collections:
  - {name: feed, service_ids: [inbox, poll]}
`;

function send({ server }: Exchange, path: string, body: string) {
  return fetch(server.url + path, {
    method: 'POST',
    headers: { 'Content-Type': 'application/xml', Connection: 'close' },
    body,
  });
}

function block(number: number) {
  const content = `<Package xmlns="urn:example" n="${number}"><Title>`.padEnd(582, 'x');
  return `<Content_Block><Content_Binding binding_id="urn:stix.mitre.org:xml:1.2"/><Content>${content}</Title></Package></Content></Content_Block>`;
}

async function fill(exchange: Exchange, count: number) {
  const synced = await exchange.connected((connection) =>
    connection.request('POST', '/management/sync', Buffer.from(SERVICES)),
  );
  assert.equal(synced.status, 200, synced.body.toString());
  for (let first = 0; first < count; first += BLOCKS_PER_MESSAGE) {
    const blocks = Array.from({ length: BLOCKS_PER_MESSAGE }, (_, at) => block(first + at)).join('');
    const message = `<Inbox_Message xmlns="${NAMESPACE}" message_id="1"><Destination_Collection_Name>feed</Destination_Collection_Name>${blocks}</Inbox_Message>`;
    assert.match(await (await send(exchange, '/inbox', message)).text(), /status_type="SUCCESS"/);
  }
}

/** Reads one whole poll as it streams, and checks that every block comes once and in order. */
async function pollAll(exchange: Exchange, count: number) {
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
  description: 'TAXII 1.1 poll of 100,000 blocks',
  unit: 'blocks/s',
  async prepare(exchange) {
    await fill(exchange, 100_000);
    return async () => 100_000 / (await timed(() => pollAll(exchange, 100_000))).seconds;
  },
};

export function pollMemory(count: number): Workload {
  return {
    name: `poll-memory-${count / 1000}k`,
    description: `Peak memory growth, polling ${count.toLocaleString('en')} blocks`,
    unit: 'MB',
    async prepare(exchange) {
      await fill(exchange, count);
      return async () => (await memoryGrowth(exchange.server, () => pollAll(exchange, count))) / 1e6;
    },
  };
}
