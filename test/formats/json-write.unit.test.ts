import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SliceJoiner, slicesOf, weightOf } from '../../lib/core/value-slices.ts';
import { jsonBody } from '../../lib/formats/json/write.ts';

const ROWS = Array.from({ length: 40_000 }, (_, id) => ({ id, name: `é"${id}`, gone: undefined }));

/** Large lists and objects, among small values and inside one another. */
const around = (small) => ({
  none: undefined,
  rows: ROWS,
  absent: undefined,
  ['__proto__']: [small, [ROWS.slice(0, 5000)], undefined, 'x'.repeat(1_000_000), new Date(0)],
  byName: Object.fromEntries(ROWS.slice(0, 5000).map((row) => [row.name, row])),
  small,
});

test('a large value is streamed as the text that JSON.stringify gives', async () => {
  for (const value of [ROWS, ...fc.sample(fc.jsonValue(), { seed: 1, numRuns: 3 }).map(around)]) {
    const body = jsonBody(value);
    expect(body).toBeInstanceOf(ReadableStream);
    expect((await new Response(body).text()) === JSON.stringify(value)).toBe(true);
  }
  expect(jsonBody({ a: [1] })).toBe('{"a":[1]}');
});

test('slices are light, and their copies join to the same value', () => {
  const value = around({ a: null });
  const joiner = new SliceJoiner();
  for (const slice of slicesOf([value])) {
    expect(weightOf(slice, Number.POSITIVE_INFINITY)).toBeLessThan(20_000);
    joiner.add(structuredClone(slice));
  }
  expect(JSON.stringify(joiner.value) === JSON.stringify(value)).toBe(true);
});
