import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { basic, clientOf, stix, tools, useExchange } from '../client.ts';

const { server, admin, anonymous, newCollection, newAccount } = useExchange();

async function replyTo(path: string) {
  const { status, headers, text } = await admin.get(path);
  return { status, text, headers: [...headers].filter(([name]) => name !== 'date') };
}

/** Any query string takes a request the general way. */
async function expectSameBothWays(path: string) {
  const reply = await replyTo(path);
  expect(reply, path).toEqual(await replyTo(`${path}?match[version]=last`));
  return reply;
}

test('an object without filters is its latest version, byte for byte', async () => {
  const { path } = await newCollection();
  const first = stix('tool', { name: 'Ünï "😀" \\' });
  const latest = { ...first, modified: '2022-01-01T00:00:00.000Z' };
  for (const version of [first, latest, { ...first, modified: '2021-01-01T00:00:00.000Z' }])
    await admin.add(path, [version]);
  const { text } = await expectSameBothWays(`${path}/objects/${first.id}/`);
  expect(JSON.parse(text)).toEqual({ more: false, objects: [latest] });
  expect((await expectSameBothWays(`${path}/objects/${stix().id}/`)).status).toBe(404);
});

test("another program's rows give the same reply with and without the default filter", async () => {
  const collection = await newCollection();
  const specs = ["'2.0'", "'2.1'", "'2.2'", 'null'];
  const histories = [
    ...specs.map((spec) => [[spec, "'2020-01-01'", 'now()']]),
    ...specs.flatMap((older) =>
      specs.map((newer) => [
        [older, "'2020-01-01'", "'2024-01-02'"],
        [newer, "'2021-01-01'", "'2024-01-01'"],
      ]),
    ),
    ...[
      ['null', "'2024-01-02'"],
      ["'2021-01-01'", 'null'],
      ["'2021-01-01'", "'-infinity'"],
    ].map((odd) => [
      ["'2.1'", "'2020-01-01'", "'2024-01-01'"],
      ["'2.1'", ...odd],
    ]),
  ].map((rows) => ({ id: `tool--${randomUUID()}`, rows }));
  const values = histories.flatMap(({ id, rows }) =>
    rows.map(
      (row, at) => `('${randomUUID()}', '${id}', '${collection.id}', 'tool', ${row}, ' { "n": ${at} }')`,
    ),
  );
  await server.sql(`
    insert into opentaxii_stixobject (pk, id, collection_id, type, spec_version, version, date_added, serialized_data)
    values ${values}`);
  const replies = await Promise.all(
    histories.map(({ id }) => expectSameBothWays(`${collection.path}/objects/${id}/`)),
  );
  expect(new Set(replies.map(({ text }) => JSON.parse(text).objects?.length ?? 0))).toEqual(
    new Set([0, 1, 2]),
  );
});

test('requests at the same time each get their own object, by their own rights', async () => {
  const [collection, empty] = [await newCollection(), await newCollection()];
  const objects = [
    ...tools(10),
    stix('tool', { description: Array.from({ length: 2000 }, () => randomUUID()).join() }),
  ];
  await admin.add(collection.path, objects);
  const cases = [
    [await newAccount({ [collection.id]: ['read'] }), collection, 200],
    [await newAccount(), collection, 403],
    [admin, collection, 200],
    [admin, empty, 404],
    [anonymous, collection, 401],
    [clientOf(server, basic('admin', 'admin-pass').replace('Basic', 'Bearer')), collection, 401],
  ] as const;
  await Promise.all(
    objects.flatMap((object) =>
      cases.map(async ([caller, { path }, expected]) => {
        const { status, body } = await caller.get(`${path}/objects/${object.id}/`);
        expect([status, body.objects]).toEqual([expected, expected === 200 ? [object] : undefined]);
      }),
    ),
  );
});

test('requests at the same time are each held to their own TLP limit', async () => {
  const collection = await newCollection({ alias: 'marked' });
  const amber = { object_marking_refs: ['marking-definition--f88d31f6-486f-44da-b317-01333bde0b82'] };
  const [open, marked, raised] = [stix(), stix('tool', amber), stix()];
  await admin.add(collection.path, [open, marked, raised]);
  await admin.add(collection.path, [{ ...raised, ...amber, modified: '2021-01-01T00:00:00.000Z' }]);
  const limitedTo = (max_tlp: string) => newAccount({ [collection.id]: ['read'] }, { max_tlp });
  const readers = [await limitedTo('green'), await limitedTo('amber')];
  for (const path of [collection.path, '/taxii2/default/collections/marked']) {
    const replies = await Promise.all(
      [open, marked, raised].flatMap(({ id }) =>
        readers.map((reader) => reader.get(`${path}/objects/${id}/`)),
      ),
    );
    expect(replies.map(({ status }) => status)).toEqual([200, 200, 404, 200, 404, 200]);
  }
});

test('an object with a long history is its latest version', async () => {
  const { path } = await newCollection();
  const first = stix();
  const versions = Array.from({ length: 30 }, (_, n) => ({
    ...first,
    modified: `2025-01-01T00:00:${59 - n}.000Z`,
  }));
  await admin.add(path, versions);
  const { text } = await expectSameBothWays(`${path}/objects/${first.id}/`);
  expect(JSON.parse(text).objects).toEqual([versions[0]]);
});
