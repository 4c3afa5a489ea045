import { beforeAll, describe, expect, test } from 'vitest';
import { startServer } from '../../support/server.ts';
import { basic, clientOf, INSTANT, idsOf, stix, tools, useExchange } from '../client.ts';

const { server, admin, newCollection } = useExchange();

const inYear = (year: number) => `${year}-01-01T00:00:00.000Z`;
const tool = stix();
const upgraded = stix('campaign');
// In the order posted: the tool's oldest version arrives late.
const stored = {
  tool2021: { ...tool, modified: inYear(2021) },
  tool2022: { ...tool, modified: inYear(2022) },
  old: stix('campaign', { spec_version: undefined }),
  upgradedOld: { ...upgraded, spec_version: undefined, modified: inYear(2023) },
  upgraded,
  custom: stix('x-thing'),
  tool2020: tool,
};
let path: string;

beforeAll(async () => {
  ({ path } = await newCollection());
  expect((await admin.add(path, Object.values(stored))).body.success_count).toBe(7);
  await admin.add((await newCollection()).path, [{ ...tool, modified: inYear(2030) }]);
});

describe.each(['next', 'added_after'] as const)('paging by %s', (by) => {
  test.each([
    ['', 'tool2022 old upgraded custom'],
    ['unknown=1', 'tool2022 old upgraded custom'],
    ['match[version]=first', 'old upgraded custom tool2020'],
    ['match[version]=all', 'tool2021 tool2022 old upgraded custom tool2020'],
    ['match[version]=first,last', 'tool2022 old upgraded custom tool2020'],
    ['match[version]=2021-01-01T00:00:00Z', 'tool2021'],
    ['match[version]=last,2021-01-01T00:00:00.000000Z&match[type]=tool', 'tool2021 tool2022'],
    ['match%5Btype%5D=x-thing%2Ctool%2Ctool', 'tool2022 custom'],
    ['match[type]=campaign', 'old upgraded'],
    ['match[type]=malware', ''],
    [`match[id]=${upgraded.id},${tool.id}`, 'tool2022 upgraded'],
    [`match[id]=${upgraded.id},${tool.id}&match[type]=campaign`, 'upgraded'],
    ['match[spec_version]=2.0', 'old upgradedOld'],
    ['match[spec_version]=2.1', 'tool2022 upgraded custom'],
    ['match[spec_version]=2.0,2.1&match[version]=all&match[type]=campaign', 'old upgradedOld upgraded'],
  ])('%j', async (query, names) => {
    const expected = names ? names.split(' ').map((name) => stored[name]) : [];
    expect(await admin.walk(`${path}/objects/?limit=1&${query}`, by)).toEqual(expected);
    expect(await admin.walk(`${path}/manifest/?limit=2&${query}`, by)).toMatchObject(
      expected.map(({ id, modified }) => ({
        id,
        version: modified,
        date_added: expect.stringMatching(INSTANT),
      })),
    );
  });

  test('the versions of one object', async () => {
    const object = `${path}/objects/${tool.id}`;
    expect(await admin.walk(`${object}/versions/?limit=1`, by)).toEqual([2021, 2022, 2020].map(inYear));
    expect(await admin.walk(`${object}/?limit=2&match[version]=all`, by)).toEqual([
      stored.tool2021,
      stored.tool2022,
      tool,
    ]);
  });
});

test('the date headers give the first and last of the page, and are absent on an empty one', async () => {
  const datesOf = ({ headers }) => ['First', 'Last'].map((end) => headers.get(`X-TAXII-Date-Added-${end}`));
  const [first, , third] = await admin.walk(`${path}/manifest/?`);
  expect(datesOf(await admin.get(`${path}/objects/?limit=3`))).toEqual([first.date_added, third.date_added]);
  const empty = await admin.get(`${path}/objects/?match[type]=malware`);
  expect([empty.body, datesOf(empty)]).toEqual([{ more: false, objects: [] }, [null, null]]);
});

test('added_after looks at arrival, and never passes a late old version off as the last', async () => {
  for (const early of [
    '2021-01-01T00:00:00Z',
    '2021-01-01T00:00:00.123456789Z',
    '2021-01-01T00:00:00+02:00',
  ]) {
    expect(await admin.walk(`${path}/objects/?next=&added_after=${early}`)).toHaveLength(4);
  }
  const dates = (await admin.walk(`${path}/manifest/?`)).map(({ date_added }) => date_added);
  expect(await admin.walk(`${path}/objects/?added_after=${dates[3]}`)).toEqual([]);
  expect(await admin.walk(`${path}/objects/?limit=1&added_after=${dates[1]}`)).toEqual([
    upgraded,
    stored.custom,
  ]);
  const { next } = (await admin.get(`${path}/objects/?limit=1`)).body;
  expect((await admin.get(`${path}/objects/?next=${next}&added_after=${dates[2]}`)).body.objects).toEqual([
    stored.custom,
  ]);
});

test('one object is 404 only if it, or every version named, does not exist', async () => {
  const object = `${path}/objects/${tool.id}/`;
  expect((await admin.get(object)).body).toEqual({ more: false, objects: [stored.tool2022] });
  expect((await admin.get(`${object}?added_after=2999-01-01T00:00:00Z`)).body).toEqual({
    more: false,
    objects: [],
  });
  expect((await admin.get(`${object}?match[version]=${inYear(1999)}`)).status).toBe(404);
  expect((await admin.get(`${path}/objects/${stix().id}/`)).status).toBe(404);
});

test.each([
  'limit=0',
  'limit=-1',
  'limit=1.5',
  'limit=1&limit=2',
  'added_after=yesterday',
  'added_after=2021-02-30T00:00:00Z',
  'next=nonsense',
  'next=%00',
  'match[id]=nope',
  'match[type]=',
  'match[type]=%00',
  'match[type]=tool&match[type]=malware',
  'match[version]=newest',
  'match[version]=all,last',
  'match[version]=last,last',
  'match[spec_version]=two',
])('%s is 400 and names the parameter', async (query) => {
  const { status, body } = await admin.get(`${path}/objects/?${query}`);
  expect([status, body.description]).toEqual([400, expect.stringContaining(query.split('=')[0])]);
});

test('a page holds at most 1,000 objects, whatever is asked', async () => {
  const { path } = await newCollection();
  await admin.add(path, tools(1500));
  for (const query of ['', 'limit=100000', `limit=${'9'.repeat(30)}`]) {
    expect((await admin.get(`${path}/objects/?${query}`)).body).toMatchObject({
      more: true,
      objects: { length: 1000 },
    });
  }
});

test('a page of very large objects ends early', async () => {
  const { path } = await newCollection();
  const large = tools(2).map((object) => ({ ...object, description: 'x'.repeat(17 * 2 ** 20) }));
  const last = stix();
  await admin.add(path, [...large, last]);
  const { body } = await admin.get(`${path}/objects/`);
  expect(idsOf(body.objects)).toEqual(idsOf(large));
  expect((await admin.get(`${path}/objects/?next=${body.next}`)).body.objects).toEqual([last]);
});

test('a poller beside writers of large and small envelopes misses and repeats nothing', async ({
  onTestFinished,
}) => {
  const { path } = await newCollection();
  // Where the database can be shared, half of the writers use a second server.
  const second = server.databaseUrl ? await startServer({ databaseUrl: server.databaseUrl }) : undefined;
  onTestFinished(async () => void (await second?.stop()));
  const clients = [admin, clientOf(second ?? server, basic('admin', 'admin-pass'))];

  const posted: string[] = [];
  let writing = true;
  const writers = Promise.all(
    [1200, 1, 3, 1200].map(async (size, at) => {
      for (let round = 0; round < (size > 100 ? 2 : 20); round++) {
        const objects = tools(size);
        expect((await clients[at % 2].add(path, objects)).status).toBe(202);
        posted.push(...idsOf(objects));
      }
    }),
  ).finally(() => {
    writing = false;
  });

  const seen: string[] = [];
  for (let after = '2000-01-01T00:00:00Z', more = true; more; ) {
    const wasWriting = writing;
    const { body, headers } = await admin.get(`${path}/objects/?limit=700&added_after=${after}`);
    seen.push(...idsOf(body.objects));
    after = headers.get('X-TAXII-Date-Added-Last') ?? after;
    more = wasWriting || body.more;
  }
  await writers;
  expect(seen.toSorted()).toEqual(posted.toSorted());
});
