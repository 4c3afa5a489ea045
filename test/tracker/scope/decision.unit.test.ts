import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scopeOf } from '../../../lib/tracker/scope/decision.ts';
import { addressNumber, parseRange } from '../../../lib/tracker/values/addresses.ts';
import { parseAssetValue } from '../../../lib/tracker/values/asset-value.ts';
import { addresses, anyRange, anyScope, anyValue, expectedScope, values } from './model.ts';

function scopeWith(assets, ranges: { cidr; scope }[] = []) {
  return scopeOf({
    assets: assets.map(({ value, kind, scope }) => ({ ...parseAssetValue(value, kind), scope })),
    ranges: ranges.map(({ cidr, scope }) => ({ ...parseRange(cidr), scope })),
  });
}

test('the decision and its address sets agree with a plain reading of the rules', () => {
  const property = fc.property(
    fc.uniqueArray(fc.record({ value: anyValue, scope: anyScope }), { selector: ({ value }) => value }),
    fc.array(fc.record({ cidr: anyRange, scope: anyScope }), { maxLength: 4 }),
    (assets, ranges) => {
      const { decide, inScope, excluded } = scopeWith(assets, ranges);
      const expected = (value) => expectedScope(value, assets, ranges);
      expect(values.map((value) => decide(parseAssetValue(value)))).toEqual(values.map(expected));
      for (const address of addresses) {
        expect(inScope.has(addressNumber(address))).toBe(expected(address) === 'in_scope');
        expect(excluded.has(addressNumber(address))).toBe(expected(address) === 'out_of_scope');
      }
    },
  );
  fc.assert(property, { seed: 4, numRuns: 500 });
});

test.each(['::ffff:10.0.0.3', '::FFFF:a00:3', '0:0:0:0:0:ffff:0a00:0003', 'http://[::ffff:a00:3]/'])(
  '%s does not slip past the exclusion of 10.0.0.3',
  (spelling) => {
    const { decide } = scopeWith(
      [{ value: '10.0.0.3', scope: 'out_of_scope' }],
      [{ cidr: '::/0', scope: 'in_scope' }],
    );
    expect(decide(parseAssetValue(spelling))).toBe('out_of_scope');
  },
);

test('an app gives scope to itself alone, and its exclusion holds for whatever has its value', () => {
  const { decide, inScope } = scopeWith(
    [
      { kind: 'mobile', value: 'com.example.app', scope: 'in_scope' },
      { kind: 'mobile', value: '192.0.2.1', scope: 'in_scope' },
      { kind: 'mobile', value: '10.0.0.1', scope: 'out_of_scope' },
      { value: '*.example.org', scope: 'in_scope' },
    ],
    [{ cidr: '10.0.0.0/30', scope: 'in_scope' }],
  );
  expect(decide(parseAssetValue('com.example.app', 'mobile'))).toBe('in_scope');
  expect(decide(parseAssetValue('com.example.app'))).toBe('undecided');
  expect(decide(parseAssetValue('https://com.example.app/'))).toBe('undecided');
  expect(decide(parseAssetValue('app.example.org', 'mobile'))).toBe('undecided');
  expect(inScope.toCidrs()).toEqual(['10.0.0.0/32', '10.0.0.2/31']);
});
