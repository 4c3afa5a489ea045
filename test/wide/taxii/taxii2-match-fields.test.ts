import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import {
  LIST_FIELDS,
  MATCH_FIELDS,
  NESTED_FIELDS,
  NUMBER_FIELDS,
  TEXT_FIELDS,
} from '../../../lib/taxii/v2/match/fields.ts';
import { sharedData } from '../../support/public-data.ts';
import { idsOf, stix, useExchange } from '../../taxii/client.ts';

const { admin, newCollection } = useExchange({ optimise: true });

const TLP = {
  white: 'marking-definition--613f2e26-407d-48c7-9eca-b8e91df99dc9',
  green: 'marking-definition--34098fce-860f-48ae-8e50-ebd3cc5e41da',
  amber: 'marking-definition--f88d31f6-486f-44da-b317-01333bde0b82',
  red: 'marking-definition--5e57c739-391a-4eb3-b6be-7d15ca92d5ed',
};
const attack = JSON.parse(
  gunzipSync(readFileSync(sharedData('stix/stix2', 'attack-ics-18.1.json.gz'))).toString(),
);
const filled = (fields, value) => Object.fromEntries(fields.map((field) => [field, value(field)]));
// For the fields that ATT&CK lacks.
const own = Object.values(TLP).map((marking, n) =>
  stix('x-sample', {
    ...filled(TEXT_FIELDS, (field) => `${field} ${n}`),
    ...filled(NUMBER_FIELDS, () => n * 20),
    ...filled(LIST_FIELDS, (field) => [`${field} ${n}`, `${field} ${n + 1}`]),
    x_nested: [filled(NESTED_FIELDS, (field) => `${field} ${n}`)],
    valid_from: `202${n}-01-01T00:00:00Z`,
    valid_until: `202${n}-06-01T00:00:00Z`,
    object_marking_refs: [marking],
  }),
);
const objects = [...attack.objects, ...own];
let path: string;

beforeAll(async () => {
  ({ path } = await newCollection());
  expect((await admin.add(path, objects)).body.success_count).toBe(objects.length);
});

function valuesOf(object, field) {
  if (field === 'revoked') return [object.revoked === true];
  if (field === 'tlp')
    return Object.keys(TLP).filter((name) => object.object_marking_refs?.includes(TLP[name]));
  const isWanted = (key) => (field === 'relationships-all' ? /_refs?$/.test(key) : key === field);
  if (field !== 'relationships-all' && !NESTED_FIELDS.includes(field))
    return [object[field.split('-')[0]] ?? []].flat();
  const found = [];
  JSON.stringify(object, (key, value) => {
    if (isWanted(key)) found.push(value);
    return value;
  });
  return found.flat();
}

function passes(field, value, wanted) {
  if (field.endsWith('-gte')) return +new Date(value) >= +new Date(wanted);
  return field.endsWith('-lte') ? +new Date(value) <= +new Date(wanted) : value === wanted;
}

// `observable` is no property, and has a test of its own.
const PROPERTY_FIELDS = MATCH_FIELDS.filter((field) => field !== 'observable');

test.each(PROPERTY_FIELDS)('match[%s] agrees with a plain filter', async (field) => {
  const held = objects.map((object) => valuesOf(object, field));
  const distinct = [...new Set(held.flat())].filter((value) => !String(value).includes(','));
  for (const wanted of new Set([distinct[0], distinct[distinct.length >> 1], distinct.at(-1)])) {
    const expected = objects.filter((_, at) => held[at].some((value) => passes(field, value, wanted)));
    expect(expected.length).toBeGreaterThan(0);
    const query = `match[${field}]=${encodeURIComponent(wanted)}&limit=400`;
    expect(await admin.walk(`${path}/objects/?${query}`)).toEqual(expected);
    expect(idsOf(await admin.walk(`${path}/manifest/?${query}`, 'added_after'))).toEqual(idsOf(expected));
  }
});
