import { readdirSync, readFileSync } from 'node:fs';
import { BlockList, isIP } from 'node:net';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { useBothServices } from '../../matches/both-services.ts';
import { sharedData } from '../../support/public-data.ts';
import { allItems } from '../../support/tracker.ts';

const fixture = useBothServices({ optimise: true });
const TYPES = ['ipv4-addr', 'ipv6-addr', 'domain-name', 'hostname', 'url'];
const STATED = new RegExp(
  `(?:(?:${TYPES.join('|')}):|(?:src_ref|dst_ref|resolves_to_refs\\[.\\])\\.)value\\s*=\\s*'([^']*)'`,
  'g',
);

function objectsOf(file) {
  const stored = readFileSync(sharedData('stix/stix2', file));
  const { objects } = JSON.parse(String(file.endsWith('.gz') ? gunzipSync(stored) : stored));
  return objects.filter(({ type }) => [...TYPES, 'indicator', 'observed-data'].includes(type));
}

function statedBy(object) {
  if (object.type === 'indicator') return [...object.pattern.matchAll(STATED)].map(([, value]) => value);
  const observables = [object, ...Object.values(object.objects ?? {})];
  return observables.filter(({ type }) => TYPES.includes(type)).map(({ value }) => value);
}

function isCurrent({ revoked, valid_from = '0', valid_until = '9', pattern_type = 'stix' }) {
  const now = new Date().toISOString();
  return !revoked && pattern_type === 'stix' && valid_from <= now && now < valid_until;
}

function plain(text) {
  return text.includes('://') ? URL.parse(text)?.href : text.toLowerCase();
}

function covers(stated, value) {
  const [base, bits] = stated.split('/');
  if (!isIP(base) || !/^\d+$/.test(bits) || isIP(base) !== isIP(value)) return false;
  const block = new BlockList();
  block.addSubnet(base, Number(bits), `ipv${isIP(base)}`);
  return block.check(value, `ipv${isIP(base)}`);
}

const feeds = readdirSync(sharedData('stix/stix2'))
  .filter((file) => !file.startsWith('attack-'))
  .map((file) => [file, objectsOf(file)])
  .filter(([, objects]) => objects.flatMap(statedBy).length > 0);

test.each(feeds)('matching agrees with a plain search of %s', async (_file, objects) => {
  await fixture.unlinkAll();
  const feed = await fixture.feed();
  await fixture.admin.add(feed.path, objects);
  const current = (await fixture.admin.walk(`${feed.path}/objects/?limit=1000`)).filter(isCurrent);

  // Every other value of the feed, and a near miss beside each.
  const chosen = [...new Set(objects.flatMap(statedBy))].filter((_, at) => at % 2 === 0);
  const items = chosen.flatMap((stated) => {
    if (stated.includes('://')) return [stated, `${stated}x`].map((value) => ({ kind: 'url', value }));
    const [host] = stated.split('/');
    if (isIP(host)) return [host, host.replace(/\d+$/, '77')].map((value) => ({ kind: 'ip', value }));
    return /^([\w-]+\.)+[a-z]+$/i.test(host)
      ? [host.toUpperCase(), `x${host}`].map((value) => ({ kind: 'subdomain', value }))
      : [];
  });
  const { path, ids } = await fixture.engagement({ domain: ['client.example'] });
  for (let at = 0; at < items.length; at += 500) {
    const batch = items.slice(at, at + 500).map((item) => ({ ...item, asset_id: ids['client.example'] }));
    await fixture.owner.post(`${path}/observations/bulk`, { items: batch });
  }

  const ours = items.flatMap(({ kind, value }) => [
    plain(value),
    kind === 'url' && URL.parse(value)?.hostname,
  ]);
  const theirs = current.map((object) => statedBy(object).map(plain));
  const expected = [...new Set(ours.filter(Boolean))]
    .map((value) => [
      value,
      theirs.filter((all) => all.some((one) => one === value || (one?.includes('/') && covers(one, value))))
        .length,
    ])
    .filter(([, count]) => count > 0);
  const found = await allItems(fixture.owner, `${path}/intel`);
  expect(Object.fromEntries(found.map(({ value, match_count }) => [value, match_count]))).toEqual(
    Object.fromEntries(expected),
  );
  if (theirs.flat().length > 10) expect(found.length).toBeGreaterThan(0);
});
