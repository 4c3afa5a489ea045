import { domainToUnicode } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAssetValue, possibleValues, tryAssetValue } from '../../../lib/tracker/values/asset-value.ts';
import { assetKinds } from '../../../lib/tracker/vocabularies.ts';

const holds = (property, numRuns = 1000) => fc.assert(property, { seed: 20270104, numRuns });
const joined = (parts, maxLength) =>
  fc.array(fc.constantFrom(...parts), { maxLength }).map((chosen) => chosen.join(''));

const label = fc.stringMatching(/^[a-zäéñ][a-z0-9üç]{0,8}$/);
const name = fc.array(label, { minLength: 1, maxLength: 4 }).map((labels) => labels.join('.'));
const groups = fc.array(fc.oneof(fc.constant(0), fc.integer({ min: 0, max: 0xfffe })), {
  minLength: 8,
  maxLength: 8,
});
const nearMiss = fc
  .tuple(
    fc.constantFrom('', '', 'https://', 'HTTP://', 'wss://', ' ', '*.'),
    fc.oneof(
      name,
      fc.ipV4(),
      fc.ipV4Extended(),
      fc.ipV6(),
      fc.ipV6().map((address) => `[${address}]`),
    ),
    joined([...'///?#.:%\\ @é。', '..', ':443', ':80', ':0443', '%2e', '%2F', '://', 'a', 'B'], 6),
  )
  .map((parts) => parts.join(''));

test('a canonical value is its own canonical form, and any spelling looks it up', () => {
  let accepted = 0;
  const anyText = fc.oneof({ arbitrary: nearMiss, weight: 8 }, fc.webUrl(), fc.string({ unit: 'binary' }));
  holds(
    fc.property(anyText, fc.constantFrom(undefined, ...assetKinds), (text, kind) => {
      const parsed = tryAssetValue(text, kind);
      if (!parsed) return;
      accepted++;
      expect(parseAssetValue(parsed.value, parsed.kind)).toEqual(parsed);
      expect(possibleValues(text)).toContain(parsed.value);
    }),
    10_000,
  );
  expect(accepted).toBeGreaterThan(2000);
});

test('the spellings of a name agree', () => {
  holds(
    fc.property(name, fc.constantFrom('', '*.'), (typed, wildcard) => {
      const { value } = parseAssetValue(typed, 'domain');
      expect(value).toMatch(/^[a-z0-9.-]+$/);
      expect(domainToUnicode(value)).toBe(typed);
      for (const spelling of [
        ` ${typed}\t`.trimStart(),
        typed.toUpperCase(),
        `${typed}.`,
        typed.normalize('NFD'),
        `${value.toUpperCase()}.`,
      ]) {
        expect(parseAssetValue(` ${wildcard}${spelling}`).value).toBe(wildcard + value);
      }
    }),
  );
});

test('the spellings of an address agree', () => {
  holds(
    fc.property(groups, (parts) => {
      const plain = parts.map((part) => part.toString(16)).join(':');
      const padded = parts.map((part) => part.toString(16).padStart(4, '0')).join(':');
      const dotted = plain.replace(
        /\w+:\w+$/,
        parts
          .slice(6)
          .flatMap((part) => [part >> 8, part & 255])
          .join('.'),
      );
      const spellings = [plain, padded.toUpperCase(), `[${padded}]`, dotted, plain.replace(/:0:(0:)*/, '::')];
      expect(new Set(spellings.map((text) => parseAssetValue(text, 'ip').value)).size).toBe(1);
    }),
  );
  holds(
    fc.property(fc.ipV4(), (address) => {
      expect(parseAssetValue(`::FFFF:${address}`).value).toBe(address);
      expect(() => parseAssetValue(`0${address}`)).toThrow(/ambiguous|not an IP/);
      expect(() => parseAssetValue(`http://0${address}/`)).toThrow();
    }),
  );
});

test('the spellings of a URL agree, and its path keeps its letter case', () => {
  const schemes = fc.constantFrom(['http', 80], ['https', 443]);
  holds(
    fc.property(schemes, name, fc.stringMatching(/^[a-zA-Z]{0,6}$/), ([scheme, port], host, path) => {
      const expected = `${scheme}://${parseAssetValue(host).value}/${path}`;
      for (const origin of [`${scheme}://${host}:${port}`, `${scheme}://${host}.`.toUpperCase()]) {
        expect(parseAssetValue(`${origin}/${path}`).value).toBe(expected);
        expect(parseAssetValue(`${origin}/x/../${path}`, 'api').value).toBe(expected);
      }
    }),
  );
});

test.each([
  '127.1',
  '0x7f000001',
  '2130706433',
  '１２７.０.０.１',
  'a..example',
  '-a.example',
  'fe80::1%eth0',
  '192.0.2.0/24',
  'https://user@example.com/',
  'https://*.example.com/',
  'javascript://example.com/',
])('%s is refused', (text) => {
  expect(tryAssetValue(text)).toBeUndefined();
});
