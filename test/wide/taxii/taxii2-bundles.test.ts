import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { sharedData } from '../../support/public-data.ts';
import { idsOf, useExchange } from '../../taxii/client.ts';

const { admin, newCollection } = useExchange({ optimise: true });

async function post(path: string, file: string, failing = 0) {
  const stored = readFileSync(sharedData('stix/stix2', file));
  const bytes = file.endsWith('.gz') ? gunzipSync(stored) : stored;
  const { objects } = JSON.parse(bytes.toString());
  const { status, body } = await admin.send('POST', `${path}/objects/`, bytes);
  expect([status, body.failure_count, body.success_count]).toEqual([202, failing, objects.length - failing]);
  return { objects, failures: body.failures };
}

test.each(readdirSync(sharedData('stix/stix2')))(
  '%s is posted in one request and paged back equal',
  async (file) => {
    const { path } = await newCollection();
    const { objects } = await post(path, file);
    expect(await admin.walk(`${path}/objects/?`)).toEqual(objects);
  },
);

test('two ATT&CK releases list each id once, and name the objects that changed without a new version', async () => {
  const { path } = await newCollection();
  await post(path, 'attack-ics-17.1.json.gz');
  const { failures } = await post(path, 'attack-ics-18.1.json.gz', 70);
  expect(failures.filter(({ message }) => message.includes('other content'))).toHaveLength(70);
  const ids = idsOf(await admin.walk(`${path}/objects/?limit=300`, 'added_after'));
  expect([ids.length, new Set(ids).size]).toEqual([2064, 2064]);
});
