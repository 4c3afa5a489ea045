import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { sharedData } from '../../support/public-data.ts';
import { read, reassemble } from '../../taxii/stix/entries.ts';

function bundle(name: string) {
  const bytes = readFileSync(sharedData('stix/stix2', name));
  return name.endsWith('.gz') ? gunzipSync(bytes) : bytes;
}

async function expectValidAndWhole(text: string) {
  expect((await read(text)).map(reassemble)).toEqual(JSON.parse(text).objects);
}

test.each(readdirSync(sharedData('stix/stix2')))('every object of %s is valid and whole', (name) =>
  expectValidAndWhole(bundle(name).toString()),
);

test.each([
  'oasis-poisonivy.json',
  'oasis-common-objects.json',
  'cisa-advisory.json',
  'amnesty-pegasus.json.gz',
])('%s has nothing custom', async (name) =>
  expect((await read(bundle(name), false)).filter((entry) => !entry.valid)).toEqual([]),
);

test('of ATT&CK, only the marking has nothing custom', async () => {
  const entries = await read(bundle('attack-ics-18.1.json.gz'), false);
  expect(entries.filter((entry) => entry.valid)).toMatchObject([{ type: 'marking-definition' }]);
});

test('what OpenTAXII accepted is valid', async () => {
  const { exchanges } = JSON.parse(readFileSync(sharedData('opentaxii/exchanges.json'), 'utf8'));
  const accepted = exchanges.filter(({ response }) => response.status === 202);
  expect(accepted.length).toBeGreaterThan(5);
  for (const { request } of accepted) await expectValidAndWhole(request.body);
});

test('what OpenTAXII stored is valid', async () => {
  const dump = readFileSync(sharedData('opentaxii/legacy.sql'), 'utf8');
  const rows = dump.matchAll(
    /opentaxii_stixobject VALUES \('.*?', '(.*?)', '.*?', '(.*?)', '(.*?)', .*?'(\{.*\})'\);/g,
  );
  const objects = [...rows].map(([, id, type, spec_version, data]) => ({
    id,
    type,
    spec_version,
    ...JSON.parse(data.replaceAll("''", "'")),
  }));
  expect(objects).toHaveLength(dump.split('INTO public.opentaxii_stixobject').length - 1);
  await expectValidAndWhole(JSON.stringify({ objects }));
});
