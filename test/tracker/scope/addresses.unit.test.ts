import fc from 'fast-check';
import ipaddr from 'ipaddr.js';
import { expect, test } from 'vitest';
import { AddressSet } from '../../../lib/tracker/values/address-set.ts';
import {
  addressNumber,
  addressText,
  looksLikeRange,
  parseRange,
  rangeText,
} from '../../../lib/tracker/values/addresses.ts';

const setOf = (...ranges) => new AddressSet(ranges.map(parseRange));

test.each([
  [' 192.0.2.0 / 24 ', '192.0.2.0/24'],
  ['192.0.2.77/24', '192.0.2.0/24'],
  ['192.0.2.0-192.0.2.255', '192.0.2.0/24'],
  ['192.0.2.10-20', '192.0.2.10-192.0.2.20'],
  ['192.0.2.10 – 192.0.3.1', '192.0.2.10-192.0.3.1'],
  ['0.0.0.0/0', '0.0.0.0/0'],
  ['2001:DB8:0::/32', '2001:db8::/32'],
  ['[2001:db8::1]/128', '2001:db8::1/128'],
  ['2001:db8::1-ff', '2001:db8::1-2001:db8::ff'],
  ['2001:db8::-f', '2001:db8::/124'],
  ['::/0', '::/0'],
  ['::/80', '::/80'],
  ['::ffff:192.0.2.0/120', '192.0.2.0/24'],
  ['::ffff:c000:200/96', '0.0.0.0/0'],
  ['::ffff:192.0.2.0/64', '::/64'],
  ['::ffff:192.0.2.10-192.0.2.20', '192.0.2.10-192.0.2.20'],
])('%s is the range %s', (typed, canonical) => {
  expect(rangeText(parseRange(typed))).toBe(canonical);
  expect(parseRange(canonical)).toEqual(parseRange(typed));
  expect(looksLikeRange(typed)).toBe(true);
});

test.each([
  ['192.0.2.0/33', /from 0 to 32/],
  ['192.0.2.0/024', /from 0 to 32/],
  ['::/129', /from 0 to 128/],
  ['192.0.2.0/', /write 192/],
  ['192.0.2.1-', /write 192/],
  ['10.0.1-2.0-255', /write 192/],
  ['example.com/24', /write 192/],
  ['192.0.2/24', /not an IP address/],
  ['192.0.2.1-256', /not an IP address/],
  ['192.0.2.1-$&', /not an IP address/],
  ['192.0.2.010/32', /leading zero/],
  ['192.0.2.1-020', /leading zero/],
  ['192.0.2.20-10', /ends before it starts/],
  ['192.0.2.1-2001:db8::1', /mixes IPv4 and IPv6/],
])('%s is refused', (typed, cause) => {
  expect(() => parseRange(typed)).toThrow(cause);
});

test.each([
  '192.0.2.1',
  '2001:db8::1',
  'a-b.example.com',
  '10.0.0.1-2.example.com',
  'http://192.0.2.1/24',
  'cafe-babe',
])('%s is not taken for a range', (value) => expect(looksLikeRange(value)).toBe(false));

test('an IPv6 set holds no second spelling of an IPv4 address', () => {
  const allowed = setOf('::/0', '192.0.2.0/24').subtract(setOf('::ffff:192.0.2.7'));
  expect(allowed.size).toBe(2n ** 128n - 2n ** 32n + 255n);
  for (const cidr of allowed.toCidrs()) {
    const address = ipaddr.parse(cidr.includes(':') ? '::ffff:192.0.2.7' : '192.0.2.7');
    expect(address.match(ipaddr.parseCIDR(cidr)), cidr).toBe(false);
  }
});

test('the set agrees with a plain set of numbers, at both ends of both families', () => {
  const WIDTH = 32;
  const bases = [
    '0.0.0.0',
    '255.255.255.224',
    '::',
    '2001:db8::fff0',
    'ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffe0',
  ].map(addressNumber);
  const universe = bases.flatMap((base) => Array.from({ length: WIDTH }, (_, step) => base + BigInt(step)));
  const intervals = fc.array(
    fc.tuple(fc.constantFrom(...bases), fc.nat(WIDTH - 1), fc.nat(WIDTH - 1)).map(([base, a, b]) => ({
      first: base + BigInt(Math.min(a, b)),
      last: base + BigInt(Math.min(Math.max(a, b), Math.min(a, b) + (a % 2 ? 3 : WIDTH))),
    })),
    { maxLength: 20, size: 'max' },
  );
  const holds = (list, number) => list.some(({ first, last }) => first <= number && number <= last);

  const property = fc.property(intervals, intervals, (left, right) => {
    const [a, b] = [new AddressSet(left), new AddressSet(right)];
    const cases = [
      { set: a.union(b), keeps: (n) => holds(left, n) || holds(right, n) },
      { set: a.subtract(b), keeps: (n) => holds(left, n) && !holds(right, n) },
      { set: a.intersect(b), keeps: (n) => holds(left, n) && holds(right, n) },
    ];
    for (const { set, keeps } of cases) {
      const members = universe.filter(keeps);
      expect(universe.filter((number) => set.has(number))).toEqual(members);
      expect(set.size).toBe(BigInt(members.length));
      expect(setOf(...set.intervals.map(rangeText))).toEqual(set);
      const blocks = set.toCidrs().map(parseRange);
      expect(universe.filter((number) => holds(blocks, number))).toEqual(members);
      expect(blocks.reduce((sum, { first, last }) => sum + last - first + 1n, 0n)).toBe(set.size);
    }
  });
  fc.assert(property, { seed: 4, numRuns: 200 });
});

test('CIDR blocks have the ends that ipaddr.js gives them', () => {
  const blocks = fc.oneof(
    fc.tuple(fc.ipV4(), fc.nat(32)),
    fc.tuple(
      fc.ipV6().filter((address) => !address.includes('.')),
      fc.nat(128),
    ),
  );
  const property = fc.property(blocks, ([address, prefix]) => {
    const family = address.includes(':') ? ipaddr.IPv6 : ipaddr.IPv4;
    const cidr = `${address}/${prefix}`;
    const { first, last } = parseRange(cidr);
    expect([first, last].map((end) => ipaddr.parse(addressText(end)).toByteArray())).toEqual([
      family.networkAddressFromCIDR(cidr).toByteArray(),
      family.broadcastAddressFromCIDR(cidr).toByteArray(),
    ]);
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});

test("an address has one number, also in PostgreSQL's spelling", () => {
  expect(addressNumber('::10.0.0.3')).toBe(addressNumber('::a00:3'));
  expect(addressNumber('::ffff:10.0.0.3')).toBe(addressNumber('10.0.0.3'));
});
