import fc from 'fast-check';
import { expect, test } from 'vitest';
import { packValues } from '../../../lib/taxii/values/columns.ts';
import { keyOf } from '../../../lib/taxii/values/keys.ts';
import { valuesNamedBy } from '../../../lib/taxii/values/named.ts';
import { readValue } from '../../../lib/taxii/values/value.ts';
import { WantedValues } from '../../../lib/taxii/values/wanted.ts';

const SHA256 = 'ab'.repeat(32);

function finds(typed, named) {
  const wanted = new WantedValues([readValue(typed)]);
  const isFound = wanted.matching(named).length > 0;
  if (isFound) expect(wanted.keys).toContain(keyOf(named));
  return isFound;
}

test.each([
  ['192.0.2[.]1', 'ip 192.0.2.1'],
  [' 192(.)000{.}002 [dot] 010\u200b ', 'ip 192.0.2.10'],
  ['192.0.2.1/32', 'ip 192.0.2.1'],
  ['192.0.2.77/24', 'ip 192.0.2.0/24'],
  ['192.0.2.1:443', 'ip 192.0.2.1'],
  ['::FFFF:192.0.2.1', 'ip 192.0.2.1'],
  ['[2001:DB8:0:0::1]:443', 'ip 2001:db8::1'],
  ['2001[:]db8:ffff::/33', 'ip 2001:db8:8000::/33'],
  ['WWW.Example[.]COM.', 'domain www.example.com'],
  ['bücher。example', 'domain xn--bcher-kva.example'],
  ['example\\.com:8080', 'domain example.com'],
  ['hXXps[://]Example[.]com:443/A?b#c', 'url https://example.com/A?b#c'],
  ['hxxp://bank.example@example.com.', 'url http://example.com/'],
  ['example.com/a b', 'url example.com/a%20b'],
  ['http://0xc0000201/', 'url http://192.0.2.1/'],
  ['Ann <Ann+x[at]Example[.]com>', 'email ann+x@example.com'],
  [SHA256.toUpperCase(), `sha256 ${SHA256}`],
  ['AB'.repeat(16), `hash ${'ab'.repeat(16)}`],
  [`T1${'A'.repeat(70)}`, `hash ${'a'.repeat(70)}`],
  ['3:AXGBic+Fl:AXGH/a', 'hash 3:AXGBic+Fl:AXGH/a'],
])('%j is read as %s', (typed, expected) => {
  const { kind, text } = readValue(typed);
  expect(`${kind} ${text}`).toBe(expected);
});

test.each(['', 'two words', '192.0.2', '192.0.2.256', '192.0.2.0/33', 'a..b', 'http://', 'a\0b', '12', '@x'])(
  '%j is no value',
  (typed) => expect(readValue(typed)).toBeUndefined(),
);

test.each([
  ['192.0.2.9', '192.0.2.8/31', true],
  ['192.0.2.10', '192.0.2.8/31', false],
  ['192.0.2.0/25', '192.0.0.0/13', true],
  ['192.0.0.0/13', '192.0.0.0/25', false],
  ['192.0.2.9', '0.0.0.0/0', true],
  ['192.0.2.9', '::/0', false],
  ['2001:db8::1', '2001:db8::/29', true],
  ['example.com/a', 'https://example.com/a', true],
  ['example.com:443/%61%2f', 'https://example.com/a%2F', true],
  ['https://example.com/a', 'example.com/a', true],
  ['https://example.com/a', 'http://example.com/a', false],
  ['https://example.com/a', 'https://example.com/A', false],
  ['example.com', 'https://example.com/', false],
  ['https://example.com/', 'example.com', false],
  ['example.com', 'www.example.com', false],
])('%s finds %s: %s', (typed, named, expected) => expect(finds(typed, readValue(named))).toBe(expected));

test('an address finds exactly the blocks that hold it', () => {
  const dotted = (number) => [24, 16, 8, 0].map((shift) => (number >>> shift) & 255).join('.');
  const [address, bits] = [fc.integer(), fc.integer({ min: 0, max: 32 })];
  fc.assert(
    fc.property(address, bits, bits, (base, prefix, flipped) => {
      const other = flipped === 32 ? base : base ^ (1 << (31 - flipped));
      expect(finds(dotted(other), readValue(`${dotted(base)}/${prefix}`))).toBe(flipped >= prefix);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('whatever is stored can be found as it was stated, and holds no blank', () => {
  const pieces = [
    'a',
    'B',
    '1',
    '.',
    '[.]',
    ':',
    '/',
    '@',
    ' ',
    '\t',
    '\n',
    'ü',
    '%41',
    'http://',
    'x://',
    '#',
    '\0',
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 9 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.constantFrom('url', 'domain-name', 'email-addr'), texts, (type, value) => {
      for (const named of valuesNamedBy(type, { value })) {
        expect(named.text).not.toMatch(/[\s\p{Cc}]/u);
        if (/^[\w.]+$|^http:/.test(value) && /[a-z]$/.test(value)) expect(finds(value, named)).toBe(true);
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test.each([
  ['[A OR B]', 'a b'],
  ['[A AND B]', ''],
  ['[A OR B AND C]', 'a'],
  ['[(A OR B) AND C]', ''],
  ['[(A OR (B)) OR C]', 'a b c'],
  ['[A] OR [B] AND [C]', 'a'],
  ['[A] OR [B] FOLLOWEDBY [C]', ''],
  ['[A] OR ([B] FOLLOWEDBY [C])', 'a'],
  ['[A] REPEATS 2 TIMES OR [B] REPEATS 1 TIMES OR [C] WITHIN 5 SECONDS', 'b c'],
  ["([A] OR [B]) START t'2020-01-01T00:00:00Z' STOP t'2021-01-01T00:00:00Z'", ''],
  ["[network-traffic:dst_ref.type = 'domain-name' AND network-traffic:dst_ref.value = 'a']", 'a'],
  ["[network-traffic:src_ref.type = 'domain-name' AND network-traffic:dst_ref.value = 'a']", ''],
  ["[network-traffic:dst_ref.value = 'a' AND network-traffic:dst_port = 443]", ''],
  ["[url:value IN ('a', 'b') OR url:value NOT IN ('c') OR url:value != 'c' OR url:value LIKE 'c']", 'a b'],
  ["[domain-name:value = 'example.com/path']", ''],
])('in %s, these stand alone: "%s"', (shape, expected) => {
  const pattern = shape.replace(/\b[ABC]\b/g, (name) => `domain-name:value = '${name.toLowerCase()}'`);
  const alone = valuesNamedBy('indicator', { pattern }).filter((named) => named.alone);
  expect(alone.map(({ stated }) => stated).join(' ')).toBe(expected);
});

test.each([
  ["file:hashes.'SHA-256'", 'sha256'],
  ['file:hashes.sha256', 'sha256'],
  ["process:image_ref.hashes.'SHA-256'", 'sha256'],
  ["file:hashes.'SHA3-256'", 'hash'],
  ["x509-certificate:hashes.'SHA-256'", 'hash'],
  ["file:extensions.'windows-pebinary-ext'.sections[*].hashes.'SHA-256'", 'hash'],
  ['file:name', undefined],
])('%s names a %s', (path, kind) => {
  expect(valuesNamedBy('indicator', { pattern: `[${path} = '${SHA256}']` })[0]?.kind).toBe(kind);
});

test('what is stored keeps its form, which databases hold', () => {
  const pattern = "[ipv4-addr:value = '192.0.2.0/25' OR url:value = 'http://example.com/a']";
  const indicator = { pattern, valid_from: '2020-01-01T00:00:00Z' };
  const keys = '{-1548108434,-854346560}';
  expect(packValues('indicator', indicator)).toBe(
    `${keys}\tip 192.0.2.0/25\nurl http://example.com/a\t2020-01-01T00:00:00.000000Z\t\t`,
  );
  expect(packValues('indicator', { pattern, revoked: true })).toBe(`${keys}\t\t\t-infinity\t`);
  expect(packValues('indicator', { pattern, labels: ['Benign'] })).toBe(`${keys}\t\t\t\t`);
  expect(packValues('indicator', { pattern: '[' })).toBe('{}\t\t\t\ttrue');
  expect(packValues('indicator', { pattern, pattern_type: 'yara' })).toBe('{}\t\t\t\tfalse');
  expect(packValues('tool', indicator)).toBe('');
});
