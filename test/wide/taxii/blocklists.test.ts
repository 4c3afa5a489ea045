import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { sharedData } from '../../support/public-data.ts';
import { basic, useExchange } from '../../taxii/client.ts';

const { server, admin, newCollection } = useExchange({ optimise: true });

/**
 * The search shares no code with the server. It is enough for these bundles, which never mix AND with OR. One
 * has a name with a space in it, which is no name.
 */
const SEARCHES = {
  ip: /ipv[46]-addr:value ?= ?'([^' ]+)'/g,
  domain: /domain-name:value ?= ?'([^' ]+)'/g,
  url: /url:value ?= ?'https?:\/\/([^' ]+)'/g,
  sha256: /file:hashes\.'SHA-256' ?= ?'([^' ]+)'/g,
};

function objectsIn(file: string) {
  const bytes = readFileSync(sharedData('stix/stix2', file));
  return JSON.parse((file.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString()).objects ?? [];
}

function search(objects, kind: string) {
  const isInForce = ({ revoked, valid_from, valid_until = '9999-01-01' }) =>
    !revoked && Date.parse(valid_from) <= Date.now() && Date.now() < Date.parse(valid_until);
  return objects
    .filter((object) => object.type === 'indicator' && isInForce(object) && !/ AND /.test(object.pattern))
    .flatMap((indicator) => {
      const stated = [...indicator.pattern.matchAll(SEARCHES[kind])].map(([, value]) => value);
      const values = stated.map((value) => (kind === 'url' ? value : value.toLowerCase()));
      return [...new Set(values)].map((value) => ({ value, indicator }));
    });
}

// ATT&CK has no indicators.
const files = readdirSync(sharedData('stix/stix2')).filter((file) => !file.startsWith('attack-'));
const totals = { ip: 0, domain: 0, url: 0, sha256: 0 };

test.each(files)('the blocklists of %s agree with a plain search', async (file) => {
  const objects = objectsIn(file);
  const { path } = await newCollection();
  await admin.add(path, objects);
  const get = (name: string) =>
    fetch(`${server.url}${path}/blocklist.${name}`, {
      headers: { Authorization: basic('admin', 'admin-pass') },
    });

  for (const kind of Object.keys(SEARCHES)) {
    const found = search(objects, kind);
    const list = await get(`txt?kind=${kind}`);
    const lines = (await list.text()).split('\n').slice(0, -1);
    expect(lines.sort()).toEqual([...new Set(found.map(({ value }) => value))].sort());
    expect(list.headers.get('X-Blocklist-Left-Out')).toBe('0');
    totals[kind] += lines.length;

    const rows = found.map(({ value, indicator: { created_by_ref, confidence, valid_until, id } }) => {
      const source = objects.find((object) => object.id === created_by_ref)?.name ?? created_by_ref;
      return [value, source, confidence, valid_until, id].map((field) => String(field ?? ''));
    });
    expect(parse(await (await get(`csv?kind=${kind}`)).text(), { from: 2 }).sort()).toEqual(rows.sort());
  }
});

test('the bundles have values of every kind', () => {
  expect(Math.min(...Object.values(totals))).toBeGreaterThan(0);
  expect(totals.domain).toBeGreaterThan(1500);
});
