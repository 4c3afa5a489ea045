import { expect } from 'vitest';
import { basic, clientOf, idsOf, tools } from '../../taxii/client.ts';
import { sync, clientOf as taxii1ClientOf } from '../../taxii/v1/client.ts';
import { after, block } from '../../taxii/v1/messages.ts';
import { acknowledged, type Client, Unavailable } from './load.ts';

const BATCH = 10;
const COLLECTION = '/taxii2/default/collections/intel';

export const adminOf = (server) => clientOf(server, basic('admin', 'admin-pass'));
export const taxii1AdminOf = (server) => taxii1ClientOf(server, 'admin', 'admin-pass');

/** The TAXII 2.1 collection `intel` and the TAXII 1.1 feed `feed`, which `/paged` serves in parts. */
export async function furnishExchange(server, partSize = 25) {
  const create = async (path, fields) => acknowledged(await adminOf(server).send('POST', path, fields));
  await create('/management/api-roots', { title: 'Main', default: true });
  await sync(
    server,
    `services:
  - { id: inbox, type: INBOX, properties: { path: /inbox } }
  - { id: poll, type: POLL, properties: { path: /poll } }
  - { id: paged, type: POLL, properties: { path: /paged, max_result_count: ${partSize} } }
collections:
  - { name: feed, type: DATA_FEED, service_ids: [inbox, poll, paged] }`,
  );
  const { id } = await create('/management/api-roots/default/collections', {
    title: 'Intel',
    alias: 'intel',
  });
  return { id, path: COLLECTION };
}

function answered(response, name) {
  if (response.status === 'RETRY') throw new Unavailable();
  expect(response.status ?? response.name, response.message).toBe(name);
  return response;
}

/** Each `poll` takes a function that gives the server for the next request. */
const taxii2 = {
  name: 'TAXII 2.1',
  batch: () => idsOf(tools(BATCH)),
  async push(server, ids) {
    const objects = tools(BATCH).map((tool, at) => ({ ...tool, id: ids[at] }));
    expect(acknowledged(await adminOf(server).add(COLLECTION, objects)).success_count).toBe(BATCH);
  },
  async poll(nextServer, since) {
    const query = `?limit=95${since ? `&added_after=${since}` : ''}`;
    const reply = await adminOf(nextServer()).get(`${COLLECTION}/objects/${query}`);
    const items = idsOf(acknowledged(reply).objects);
    return { items, reached: reply.headers.get('X-TAXII-Date-Added-Last') ?? since };
  },
  stored: async (server) => idsOf(await adminOf(server).walk(`${COLLECTION}/objects/?limit=1000`)),
};

const taxii1 = {
  name: 'TAXII 1.1',
  batch: () => Array.from({ length: BATCH }, () => crypto.randomUUID()),
  async push(server, contents) {
    const blocks = contents.map((content) => block(content));
    answered(await taxii1AdminOf(server).push(['feed'], blocks), 'SUCCESS');
  },
  async poll(nextServer, since) {
    const ask = async (request) => answered(await request(taxii1AdminOf(nextServer())), 'Poll_Response');
    const first = await ask((client) => client.poll('feed', since ? after(since) : '', '/paged'));
    const parts = [first];
    while (parts.at(-1).attributes.more === 'true')
      parts.push(await ask((client) => client.part('feed', first.attributes.result_id, parts.length + 1)));
    return { items: parts.flatMap(({ contents }) => contents), reached: parts.at(-1).end };
  },
  stored: async (server) => (await taxii1AdminOf(server).poll('feed')).contents,
};

function writer(protocol, server, label): Client {
  const batches = [];
  return {
    name: `${protocol.name} writer ${label}`,
    async step() {
      const batch = { items: protocol.batch(), acknowledged: false };
      batches.push(batch);
      await protocol.push(server, batch.items);
      batch.acknowledged = true;
    },
    async verify() {
      const stored = new Set(await protocol.stored(server));
      for (const { items, acknowledged } of batches) {
        const kept = items.filter((item) => stored.has(item)).length;
        expect(acknowledged ? [BATCH] : [0, BATCH], this.name).toContain(kept);
      }
    },
  };
}

function poller(protocol, servers): Client {
  const seen = [];
  let since: string | undefined;
  let turn = 0;
  async function step() {
    const { items, reached } = await protocol.poll(() => servers[turn++ % servers.length], since);
    seen.push(...items);
    since = reached;
    return items.length;
  }
  return {
    name: `${protocol.name} poller`,
    step,
    async verify() {
      while ((await step()) > 0);
      expect(new Set(seen).size, this.name).toBe(seen.length);
      expect(seen, this.name).toEqual(await protocol.stored(servers[0]));
    },
  };
}

export const taxiiWriters = (server, label) => [taxii2, taxii1].map((each) => writer(each, server, label));

/** They follow the collections by time, and ask the servers in turn. */
export const taxiiPollers = (servers) => [taxii2, taxii1].map((each) => poller(each, servers));
