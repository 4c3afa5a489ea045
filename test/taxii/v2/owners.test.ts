import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stix, useExchange } from '../client.ts';
import { foreignRow } from '../tlp/markings.ts';

const { server, admin, anonymous, newCollection, newAccount } = useExchange();
const [first, second] = ['first', 'second'].map(
  (name) =>
    JSON.parse(readFileSync(new URL(`fixtures/stix-observable-${name}.json`, import.meta.url), 'utf8'))
      .objects[0],
);
const revised = (object, year) => ({ ...object, modified: `${year}-01-01T00:00:00.000Z`, revoked: true });

async function group(fields = {}) {
  const { id, path } = await newCollection(fields);
  const [alice, bob, curator] = await Promise.all(
    [[], [], ['curate']].map((more) => newAccount({ [id]: ['read', 'write', ...more] })),
  );
  const failures = async (client, ...objects) =>
    ((await client.add(path, objects)).body.failures ?? []).map(({ message }) => message);
  const current = async (object) => (await admin.get(`${path}/objects/${object.id}/`)).body.objects[0];
  return { id, path, alice, bob, curator, failures, current };
}

test('only its owner, a curator or an administrator changes or deletes an object', async () => {
  const { path, alice, bob, curator, failures, current } = await group({ is_public_write: true });
  const object = stix();
  await alice.add(path, [object]);
  const { created, modified, ...undated } = object;
  for (const other of [bob, anonymous]) {
    expect(await failures(other, object)).toEqual([]);
    for (const change of [revised(object, 2021), revised(object, 2001), undated])
      expect(await failures(other, change)).toEqual([expect.stringContaining('Another account published')]);
  }
  expect(await failures(curator, revised(object, 2022))).toEqual([]);
  expect(await failures(admin, revised(object, 2023))).toEqual([]);
  await alice.delete(`${path}/objects/${object.id}/?match[version]=first`);
  expect((await bob.delete(`${path}/objects/${object.id}/`)).status).toBe(403);
  expect(await failures(alice, revised(object, 2024))).toEqual([]);
  expect(await current(object)).toEqual(revised(object, 2024));
  expect((await curator.delete(`${path}/objects/${object.id}/`)).status).toBe(200);
});

test('an object with no recorded owner stays open to every writer', async () => {
  const { id, path, alice, bob, failures } = await group();
  const object = stix();
  await server.sql(foreignRow(id, object));
  expect(await failures(alice, revised(object, 2021))).toEqual([]);
  expect(await failures(bob, revised(object, 2022))).toEqual([]);
  expect((await bob.delete(`${path}/objects/${object.id}/`)).status).toBe(200);
});

test('a version far in the future is refused, and one in another time zone is not', async () => {
  const { alice, failures } = await group();
  const soon = new Date(Date.now() + 14 * 3_600_000).toISOString();
  expect(await failures(alice, stix('tool', { modified: soon }), revised(stix(), 2099))).toEqual([
    expect.stringContaining('in the future'),
  ]);
});

test('changed content of an observable is a new version from any writer, and a resend undoes nothing', async () => {
  const { path, alice, bob, failures, current } = await group();
  const versions = async () => (await admin.get(`${path}/objects/${first.id}/versions/`)).body.versions;
  await alice.add(path, [first]);
  const { body } = await bob.add(path, [second]);
  expect(await current(first)).toEqual(second);
  const [record] = (await admin.get(`${path}/manifest/`)).body.objects;
  expect([record.version, body.successes[0].version]).toEqual([record.date_added, record.date_added]);

  const reordered = Object.fromEntries(Object.entries(second).reverse());
  expect(await failures(alice, first, reordered)).toEqual([]);
  expect([await current(first), await versions()]).toEqual([
    second,
    ['1970-01-01T00:00:00.000000Z', record.version],
  ]);
  expect((await bob.delete(`${path}/objects/${first.id}/`)).status).toBe(403);
});

test('the changes of an observable in one envelope keep their order', async () => {
  const { path, alice, current } = await group();
  const third = { ...first, x_opencti_score: 5 };
  expect((await alice.add(path, [first, second, first, third, second])).body.success_count).toBe(5);
  expect(await current(first)).toEqual(third);
  expect((await admin.get(`${path}/objects/${first.id}/versions/`)).body.versions).toHaveLength(3);
});
