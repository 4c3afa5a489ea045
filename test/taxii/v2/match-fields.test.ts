import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { idsOf, stix, useExchange } from '../client.ts';

const { server, admin, newCollection } = useExchange();

const GREEN = 'marking-definition--34098fce-860f-48ae-8e50-ebd3cc5e41da';
const TARGET = `tool--${randomUUID()}`;
const renamed = stix('tool', { name: 'Before' });
const posted = {
  plain: stix('tool', {
    name: 'Acme, Inc.',
    confidence: 70,
    labels: ['a', '5%_'],
    object_marking_refs: [GREEN],
  }),
  deep: stix('x-deep', {
    confidence: 20,
    revoked: true,
    modified: '2021-01-01T00:00:00.0000005Z',
    x_parts: [{ inner: { sample_refs: [TARGET], hashes: { MD5: 'abc' } } }],
    granular_markings: [{ marking_ref: GREEN, selectors: ['name'] }],
  }),
  renamed: { ...renamed, name: 'After', description: `Before ${TARGET}`, modified: '2020-06-01T00:00:00Z' },
};
const inherited = {
  python: String.raw` { "name" : "Caf\u00e9 a\/b", "confidence": 7e1 }`,
  escaped: String.raw`{"n\u0061me": "\u0041fter"}`,
  odd: String.raw`{"name": "nul\u0000", "x": "\ud800", "confidence": "70", "labels": "a", "number": 1e999999,
    "modified": 5, "granular_markings": [null], "x_refs": 1, "x_deep": ${'['.repeat(3000)}${']'.repeat(3000)}}`,
};
const labels = new Map(Object.entries(posted).map(([label, { id }]) => [id, label]));
let path: string;

beforeAll(async () => {
  const collection = await newCollection();
  path = collection.path;
  expect((await admin.add(path, [renamed, ...Object.values(posted)])).body.success_count).toBe(4);
  for (const [at, [label, json]] of Object.entries(inherited).entries()) {
    const id = `tool--00000000-0000-4000-8000-00000000000${at}`;
    labels.set(id, label);
    await server.sql(`
      insert into opentaxii_stixobject (pk, id, collection_id, type, spec_version, date_added, version, serialized_data)
      values ('${randomUUID()}', '${id}', '${collection.id}', 'tool', '2.1', '2999-01-0${at < 2 ? 1 : 2}', '2020-01-01', '${json}')`);
  }
});

test.each([
  ['match[name]=After', 'renamed escaped'],
  ['match[name]=after', ''],
  ['match[name]=Before', ''],
  ['match[name]=Before&match[version]=all', 'renamed'],
  ['match[name]=Acme, Inc.', 'plain'],
  ['match[name]=Café a/b,nul%00', 'python odd'],
  ['match[labels]=a', 'plain'],
  ['match[labels]=5%25_', 'plain'],
  ['match[confidence]=70', 'plain python'],
  ['match[confidence-lte]=20', 'deep'],
  ['match[confidence-gte]=99,20&match[confidence-lte]=69', 'deep'],
  ['match[number-gte]=1', 'odd'],
  ['match[revoked]=true', 'deep'],
  ['match[revoked]=false', 'plain renamed python escaped odd'],
  ['match[MD5]=abc', 'deep'],
  ['match[tlp]=red,green', 'plain deep'],
  ['match[tlp]=green&match[type]=tool,malware', 'plain'],
  [`match[tlp]=green&match[id]=${posted.deep.id}`, 'deep'],
  [`match[relationships-all]=${TARGET}`, 'deep'],
  ['match[modified-gte]=2021-01-01T01:00:00.00000050+01:00', 'deep'],
  ['match[modified-gte]=2021-01-01T00:00:00.00000051Z', ''],
  ['match[modified-lte]=2021-01-01T00:00:00Z', 'plain renamed'],
])('%s gives "%s"', async (query, expected) => {
  for (const list of ['objects', 'manifest']) {
    for (const [by, limit] of [
      ['next', 1],
      ['added_after', 3],
    ] as const) {
      const found = await admin.walk(`${path}/${list}/?${query}&limit=${limit}`, by);
      expect(
        idsOf(found)
          .map((id) => labels.get(id))
          .join(' '),
      ).toBe(expected);
    }
  }
});

test('a run of equal dates is not split, and large objects are all found', async () => {
  const { body } = await admin.get(`${path}/objects/?match[revoked]=false&limit=3`);
  expect([body.more, idsOf(body.objects).map((id) => labels.get(id))]).toEqual([true, ['plain', 'renamed']]);

  const large = await newCollection();
  const objects = [1, 2, 3, 4].map((confidence) =>
    stix('tool', { confidence, description: `\0\ud800${'x'.repeat(3e6)}` }),
  );
  await admin.add(large.path, objects);
  expect(idsOf(await admin.walk(`${large.path}/manifest/?match[confidence-gte]=2`))).toEqual(
    idsOf(objects.slice(1)),
  );
});

test('more and the date headers describe the matches alone', async () => {
  const { body, headers } = await admin.get(`${path}/manifest/?match[tlp]=green&limit=2`);
  expect([body.more, body.next]).toEqual([false, undefined]);
  expect(['First', 'Last'].map((end) => headers.get(`X-TAXII-Date-Added-${end}`))).toEqual(
    body.objects.map(({ date_added }) => date_added),
  );
});

test.each([
  ['confidence-gte', 'abc'],
  ['tlp', 'purple'],
  ['revoked', 'yes'],
  ['modified-lte', '2020-02-30T00:00:00Z'],
  ['relationships-all', 'tool'],
  ['name', ''],
  ['name', 'a&match[name]=b'],
])('match[%s]=%s is refused by name', async (field, value) => {
  const { status, body } = await admin.get(`${path}/objects/?match[${field}]=${value}`);
  expect([status, body.description]).toEqual([400, expect.stringContaining(`match[${field}]`)]);
});
