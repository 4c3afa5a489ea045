import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { idsOf, stix, useExchange } from '../client.ts';

const { server, admin, newCollection, newAccount } = useExchange();

const ids = [1, 2, 3, 4, 5].map((n) => `tool--00000000-0000-4000-8000-00000000000${n}`);
const longIds = [1, 2, 3].map((n) => `tool--${'é'.repeat(93)}${n}`);
const job = randomUUID();
let tied: { id: string; path: string };
let long: { id: string; path: string };
let unversioned: { id: string; path: string };
let ahead: { id: string; path: string };

function rowSql(collection: { id: string }, id: string, dateAdded: string, body = ' { "name": "Old" }') {
  return `
    insert into opentaxii_stixobject (pk, id, collection_id, type, spec_version, date_added, version, serialized_data)
    values ('${randomUUID()}', '${id}', '${collection.id}', 'tool', '2.1', '${dateAdded}', '2020-01-01', '${body}');`;
}

const jobSql = `
    insert into opentaxii_job (id, api_root_id, status, request_timestamp, completed_timestamp, total_count, success_count)
    select '${job}', id, 'complete', now(), now(), 1, 1 from opentaxii_api_root where "default";
    insert into opentaxii_job_detail values ('${randomUUID()}', '${job}', '${ids[0]}', '2020-01-01', '', 'success');`;

beforeAll(async () => {
  [tied, long, ahead] = [await newCollection(), await newCollection(), await newCollection()];
  unversioned = await newCollection();
  const twinRoots = ['1', '2'].map(
    (n) =>
      `insert into opentaxii_api_root values ('ffffffff-ffff-4fff-bfff-fffffffffff${n}', true, 'Twin', null, false);`,
  );
  await server.sql(
    [
      ...ids.map((id, at) => rowSql(tied, id, `2024-01-0${[1, 2, 2, 2, 3][at]}`)),
      ...longIds.map((id) => rowSql(long, id, '2024-01-01')),
      rowSql(ahead, ids[0], '2999-01-01', '{ }'),
      rowSql(unversioned, ids[0], '2024-01-01').replace(`'2020-01-01'`, 'null'),
      rowSql(unversioned, ids[0], '2024-01-02'),
      jobSql,
      ...twinRoots,
    ].join(''),
  );
});

test('rows of another program are served, with six decimals in their versions', async () => {
  expect((await admin.get(`${tied.path}/objects/${ids[0]}/`)).body.objects).toEqual([
    { type: 'tool', spec_version: '2.1', id: ids[0], name: 'Old' },
  ]);
  expect(await admin.walk(`${tied.path}/objects/${ids[0]}/versions/?`)).toEqual([
    '2020-01-01T00:00:00.000000Z',
  ]);
});

test('equal dates lose nothing by cursor, nor by date when the run fits a page', async () => {
  for (const filter of ['', '&match[type]=tool', `&match[id]=${ids}`]) {
    expect(idsOf(await admin.walk(`${tied.path}/objects/?limit=2${filter}`))).toEqual(ids);
    expect(idsOf(await admin.walk(`${tied.path}/objects/?limit=3${filter}`, 'added_after'))).toEqual(ids);
  }
});

test('a page is whole however long its cursor is', async () => {
  expect(idsOf(await admin.walk(`${long.path}/objects/?limit=1`))).toEqual(longIds);
});

test('a row without a version does not damage the list of versions', async () => {
  const { body } = await admin.get(`${unversioned.path}/objects/${ids[0]}/versions/`);
  expect(body.versions).toEqual(['2020-01-01T00:00:00.000000Z']);
});

test("OpenTAXII's cursor goes on where it left off", async () => {
  const cursor = encodeURIComponent(btoa(`2024-01-02T00:00:00+00:00|${ids[2]}`));
  expect(idsOf((await admin.get(`${tied.path}/objects/?next=${cursor}`)).body.objects)).toEqual(ids.slice(3));
});

test('new objects are dated after every date ever held, even a deleted one from a fast clock', async () => {
  expect(await admin.walk(`${ahead.path}/objects/?`)).toEqual([
    { type: 'tool', spec_version: '2.1', id: ids[0] },
  ]);
  await admin.delete(`${ahead.path}/objects/${ids[0]}/`);
  const object = stix();
  await admin.add(ahead.path, [object]);
  expect(await admin.walk(`${ahead.path}/objects/?added_after=2999-01-01T00:00:00Z`)).toEqual([object]);
});

test('of several defaults and equal titles, the first wins and the rest stay reachable', async () => {
  const { api_roots } = (await admin.get('/taxii2/')).body;
  expect(api_roots.map((url) => url.split('/').at(-2))).toEqual([
    'default',
    'ffffffff-ffff-4fff-bfff-fffffffffff1',
    'ffffffff-ffff-4fff-bfff-fffffffffff2',
  ]);
  const { api_roots: named } = (await admin.get('/management/api-roots')).body;
  expect(named.map(({ slug }) => slug)).toEqual(['main-exchange', 'twin', null]);
});

test('an inherited status is read from its detail rows, by any account', async () => {
  expect((await (await newAccount()).get(`/taxii2/default/status/${job}/`)).body).toMatchObject({
    failure_count: 0,
    successes: [{ id: ids[0], version: '2020-01-01T00:00:00.000000Z' }],
  });
});
