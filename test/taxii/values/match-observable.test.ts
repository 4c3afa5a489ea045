import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { idsOf, stix, useExchange } from '../client.ts';

const { server, admin, newCollection } = useExchange();

const MD5 = 'ab'.repeat(16);
const indicator = (pattern) =>
  stix('indicator', { pattern, pattern_type: 'stix', valid_from: '2020-01-01T00:00:00Z' });
const revised = indicator("[domain-name:value = 'old.example']");
const posted = {
  address: indicator("[ipv4-addr:value='192.0.2.7' AND domain-name:value='Evil.Example']"),
  block: indicator("[ipv4-addr:value ISSUBSET '192.0.2.0/25']"),
  url: indicator("[url:value = 'https://evil.example/?ids=1,2']"),
  mail: { type: 'email-addr', id: `email-addr--${randomUUID()}`, value: 'a+b@evil.example' },
  file: { type: 'file', id: `file--${randomUUID()}`, hashes: { MD5 } },
  revised: { ...revised, pattern: "[domain-name:value = 'new.example']", modified: '2020-06-01T00:00:00Z' },
};
const labels = new Map(Object.entries(posted).map(([label, { id }]) => [id, label]));
let collection: { id: string; path: string };

async function found(query, list = 'objects') {
  const objects = await admin.walk(`${collection.path}/${list}/?limit=1&match[observable]=${query}`, 'next');
  return idsOf(objects)
    .map((id) => labels.get(id))
    .join(' ');
}

beforeAll(async () => {
  collection = await newCollection();
  expect((await admin.add(collection.path, [revised, ...Object.values(posted)])).body.success_count).toBe(7);
  await admin.add((await newCollection()).path, [posted.address]);
});

test.each([
  ['192.0.2[.]7', 'address block'],
  ['192.0.2.8', 'block'],
  ['192.0.2.200', ''],
  ['EVIL[.]example', 'address'],
  ['hxxps://evil[.]example/?ids=1,2', 'url'],
  ['A+b@evil.example', 'mail'],
  [`${MD5.toUpperCase()}, evil.example`, 'address file'],
  [`${MD5},evil.example&match[type]=file`, 'file'],
  [`192.0.2.7&match[id]=${posted.block.id}`, 'block'],
  ['old.example', ''],
  ['old.example&match[version]=all', 'revised'],
  ['new.example', 'revised'],
])('%s finds "%s"', async (query, expected) => {
  expect([await found(query), await found(query, 'manifest')]).toEqual([expected, expected]);
});

test.each(['', '192.0.2.256', 'evil.example,192.0.2'])('%j is refused', async (query) => {
  const { status, body } = await admin.get(`${collection.path}/objects/?match[observable]=${query}`);
  expect([status, JSON.stringify(body)]).toEqual([400, expect.stringContaining('match[observable] must be')]);
});

test('rows that another program inserts are found, until it deletes them', async () => {
  const insert = (count, json) =>
    server.sql(`
      insert into opentaxii_stixobject (pk, id, collection_id, type, spec_version, date_added, version, serialized_data)
      select gen_random_uuid(), 'indicator--' || gen_random_uuid(), '${collection.id}', 'indicator', '2.1',
        '2001-01-01', '2001-01-01', (${json})::json from generate_series(1, ${count}) n`);
  const count = async (value) =>
    (await admin.get(`${collection.path}/objects/?match[observable]=${value}`)).body.objects.length;
  expect(await count('host-1200.example')).toBe(0);
  for (const odd of ['null', `'[]'`, String.raw`'{"pattern": "[\u0000", "valid_until": "soon"}'`])
    await insert(1, odd);
  await insert(1200, `'{"pattern": "[domain-name:value = ''host-' || n || '.example'']"}'`);
  expect(await count('host-1.example,host-600.example,host-1200.example')).toBe(3);
  await server.sql(`delete from opentaxii_stixobject where date_added = '2001-01-01'`);
  expect(await count('host-1200.example')).toBe(0);
});
