import { readdirSync, readFileSync } from 'node:fs';
import { isIPv4 } from 'node:net';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { sharedData } from '../../support/public-data.ts';
import { basic, clientOf, idsOf, useExchange } from '../../taxii/client.ts';
import { expected, useInheritedServer } from './opentaxii-fixture.ts';

// The plain search shares no code with the server: one regular expression, and lower case.
const HOLDERS = ['ipv4-addr', 'ipv6-addr', 'domain-name', 'hostname', 'url', 'email-addr'];
const COMPARED = /(?:[:.]value|hashes\.[\w'-]+)\s*=\s*'([^']*)'/g;
/** The values of a larger feed are asked for several at a time. */
const MAX_GROUPS = 20;

function valuesOf(object) {
  const stated =
    object.type === 'indicator'
      ? [...object.pattern.matchAll(COMPARED)].map(([, value]) => value)
      : [object, ...Object.values(object.objects ?? {})].flatMap(({ type, value, hashes }) =>
          HOLDERS.includes(type) ? value : Object.values(hashes ?? {}),
        );
  // One feed has the name "domain autuo.xicp.net".
  return stated.filter((value) => !value.includes(' ')).map((value) => value.toLowerCase());
}

const isName = (value) => /^[\w.-]+\.[a-z][\w-]*$/.test(value);

const SPELLINGS = {
  plain: (value) => value,
  'in capitals': (value) => value.replace(/^(\w+:\/\/)?[^/]*/, (start) => start.toUpperCase()),
  defanged: (value) =>
    value
      .replace(/^http(?=s?:)/, 'hxxp')
      .replaceAll('.', '[.]')
      .replace('@', '[@]'),
  'in a longer form': (value) => {
    if (isIPv4(value)) return `::ffff:${value}`;
    return isName(value) ? `${value}.` : value.replace(/^http:\/\/[^/:]+(?=\/)/, '$&:80');
  },
};

function nearMissesOf(value) {
  if (isIPv4(value)) return [value.replace(/\d+$/, (last) => last ^ 1)];
  if (isName(value)) return [`sub.${value}`, `x${value}`, `http://${value}/`];
  return [value.replace(/.$/, (last) => (last === 'a' ? 'b' : 'a'))];
}

/** Compares look-ups of every value with the plain search of `objects`, and gives the number of values. */
async function compare(caller, path, objects, filter = '') {
  const held = objects.map(valuesOf);
  const values = [...new Set(held.flat())];
  async function check(wanted, spelling) {
    const holders = objects.filter((_, at) => held[at].some((value) => wanted.includes(value)));
    const asked = wanted.map(SPELLINGS[spelling]).map(encodeURIComponent);
    const query = `match[observable]=${asked}&limit=50${filter}`;
    expect(await caller.walk(`${path}/objects/?${query}`), `${spelling}: ${wanted}`).toEqual(holders);
    if (spelling === 'plain')
      expect(idsOf(await caller.walk(`${path}/manifest/?${query}`, 'added_after'))).toEqual(idsOf(holders));
  }
  for (let group = 0; group < Math.min(values.length, MAX_GROUPS); group++) {
    // An object's values fall into different groups, so that one cannot stand in for another.
    const wanted = values.filter((_, at) => at % MAX_GROUPS === group);
    for (const spelling of Object.keys(SPELLINGS)) await check(wanted, spelling);
    await check(wanted.flatMap(nearMissesOf), 'plain');
  }
  return values.length;
}

describe('in a real bundle', () => {
  const { admin, newCollection } = useExchange({ optimise: true });
  let compared = 0;

  test.each(readdirSync(sharedData('stix/stix2')))(
    'match[observable] agrees with a plain search of %s',
    async (file) => {
      const stored = readFileSync(sharedData('stix/stix2', file));
      const all = JSON.parse(String(file.endsWith('.gz') ? gunzipSync(stored) : stored)).objects;
      // ATT&CK names no value, and a part of it shows that as well as the whole.
      const objects = file.startsWith('attack-') ? all.filter((_, at) => at % 10 === 0) : all;
      const { path } = await newCollection();
      expect((await admin.add(path, objects)).body.success_count).toBe(objects.length);
      compared += await compare(admin, path, objects);

      // A link to a source is not something that the object names.
      const links = objects.flatMap(
        (object) => object.external_references?.flatMap(({ url }) => url ?? []) ?? [],
      );
      for (const url of links.filter((link) => /^https?:\/\/[^\s,]+$/.test(link)).slice(0, 3))
        expect(await admin.walk(`${path}/objects/?match[observable]=${encodeURIComponent(url)}`)).toEqual([]);
    },
    120_000,
  );

  test('the plain search finds their values', () => expect(compared).toBeGreaterThan(1600));
});

describe("in OpenTAXII's database", () => {
  const admin = clientOf(useInheritedServer(), basic('admin', 'admin-pass'));
  const collections = Object.values(expected.taxii2_collections).filter(
    ({ object_count }) => object_count > 0,
  );

  test.each(collections)('match[observable] agrees with a plain search of $title', async (collection) => {
    const path = `/taxii2/${collection.api_root_id}/collections/${collection.id}`;
    const versions = collection.versions_in_order_added;
    const latest = versions.filter(({ is_latest }) => is_latest).map(({ object }) => object);
    expect(await compare(admin, path, latest)).toBeGreaterThan(0);
    const every = versions.map(({ object }) => object);
    await compare(admin, path, every, '&match[version]=all');
  });
});
