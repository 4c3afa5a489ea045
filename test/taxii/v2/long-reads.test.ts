import { once } from 'node:events';
import { connect } from 'node:net';
import { beforeAll, expect, test } from 'vitest';
import { idsOf, stix, TAXII, tools, useExchange } from '../client.ts';

const { server, admin, anonymous, newCollection, newAccount } = useExchange();

const COPIES = 11_000;
const RED = 'marking-definition--5e57c739-391a-4eb3-b6be-7d15ca92d5ed';
const secret = stix('indicator', {
  pattern: "[domain-name:value = 'common.example.org']",
  pattern_type: 'stix',
  valid_from: '2020-01-01T00:00:00Z',
  object_marking_refs: [RED],
});
const open = { ...secret, id: stix('indicator').id, object_marking_refs: undefined };
const [early, late] = [tools(2), tools(2)];
let collection: { id: string; path: string };

// Two open objects, a long run of red ones, and three more open ones.
beforeAll(async () => {
  collection = await newCollection({ is_public: true, max_tlp: 'red' });
  await admin.add(collection.path, early);
  await admin.add(collection.path, [secret]);
  const copied = `collection_id, type, spec_version, version, version_text, came_first, tlp, value_keys, blockable,
    serialized_data`;
  await server.sql(`
    insert into opentaxii_stixobject (pk, id, date_added, ${copied})
    select uuid, 'indicator--' || uuid, date_added + n * interval '1 microsecond', ${copied}
    from opentaxii_stixobject, generate_series(1, ${COPIES}) n, cast(md5(n::text) as uuid) uuid
    where id = '${secret.id}'`);
  await admin.add(collection.path, [open]);
  await admin.add(collection.path, late.slice(0, 1));
  await admin.add(collection.path, late.slice(1));
});

test('a page is whole however many hidden rows lie within it', async () => {
  const reader = await newAccount({}, { max_tlp: 'green' });
  const all = [...idsOf(early).sort(), open.id, ...idsOf(late)];
  for (const listing of ['objects/?', 'manifest/?', 'objects/?match[type]=indicator,tool']) {
    const url = `${collection.path}/${listing}`;
    const { body } = await reader.get(url);
    expect([idsOf(body.objects).sort(), body.more]).toEqual([all.toSorted(), false]);
    const walked = idsOf(await reader.walk(`${url}&limit=2`));
    expect([...walked.slice(0, 2).sort(), ...walked.slice(2)]).toEqual(all);
  }
});

test('objects that are large, packed or on disk, keep their place in a page', async () => {
  const { id, path } = await newCollection();
  const noise = Array.from({ length: 2000 }, () => crypto.randomUUID()).join();
  const objects = ['short', 'x'.repeat(100_000), 'short', noise, 'short'].map((description) =>
    stix('tool', { description }),
  );
  for (const [at, object] of objects.entries()) {
    await admin.add(path, [object]);
    for (const query of ['', 'match[type]=tool', `match[id]=${idsOf(objects)}`]) {
      const { body } = await admin.get(`${path}/objects/?${query}`);
      expect(body).toEqual({ more: false, objects: objects.slice(0, at + 1) });
    }
  }
  await admin.delete(`/management/collections/${id}`);
});

test('a value that very many rows name is paged, listed and looked up like any other', async () => {
  const reader = await newAccount({}, { max_tlp: 'green' });
  const filter = 'match[observable]=common.example.org';
  expect(idsOf(await reader.walk(`${collection.path}/objects/?${filter}`))).toEqual([open.id]);
  expect(new Set(idsOf(await admin.walk(`${collection.path}/manifest/?${filter}`))).size).toBe(COPIES + 2);
  const list = await fetch(`${server.url}${collection.path}/blocklist.txt?kind=domain&${filter}`);
  expect(await list.text()).toBe('common.example.org\n');
  const { body } = await reader.send('POST', '/management/lookup', { values: ['common.example.org'] });
  expect(body.results[0]).toMatchObject({ count: 1, hits: [{ id: open.id }] });
});

test("one caller's searches hold up no other caller, and end when it hangs up", async () => {
  const search = `${collection.path}/objects/?match[name]=absent`;
  const { hostname, port } = new URL(server.url);
  const polled = async () => {
    const { body } = await admin.get(`/management/audit/polls?collection=${collection.id}`);
    return body.polls.find(({ account_id }) => account_id === null)?.total_requests ?? 0;
  };
  const before = await polled();
  let answered = 0;
  const sockets = Array.from({ length: 40 }, () =>
    connect(Number(port), hostname).on('data', () => answered++),
  );
  await Promise.all(sockets.map((socket) => once(socket, 'connect')));
  for (const socket of sockets)
    socket.write(`GET ${search} HTTP/1.1\r\nHost: test\r\nAccept: ${TAXII}\r\n\r\n`);

  expect((await admin.get(search)).body.objects).toEqual([]);
  expect(answered).toBe(0);
  for (const socket of sockets) socket.destroy();
  // A caller's searches advance together, so this one would end after the others.
  expect((await anonymous.get(search)).status).toBe(200);
  expect(await polled()).toBe(before + 1);
  expect(server.output()).not.toContain('request failed');
});

test('a large collection is counted and deleted whole', async () => {
  const url = `/management/collections/${collection.id}`;
  const pruning = { added_before: '2999-01-01T00:00:00Z', dry_run: true };
  expect((await admin.send('POST', `${url}/prune`, pruning)).body.deleted).toBe(COPIES + 6);
  expect((await admin.delete(url)).status).toBe(200);
  expect(await server.sql('select id from opentaxii_stixobject')).toEqual([]);
});
