import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Habits, idsOf, json, read, rowsAt, serve, spaced, taxii } from './mock.ts';

const inThrees = spaced(36).map((_, at) => Math.floor(at / 3) * 1_000_001);
const oneDate = spaced(35, 0);
const reversed = (rows) => rows.toReversed();
const shuffled = (rows) => rows.toSorted((a, b) => ((a.added * 7) % 11) - ((b.added * 7) % 11));

const READABLE: [string, number[], Habits][] = [
  ['a standard server', spaced(35), {}],
  ['no next', inThrees, { next: 'none' }],
  ['no more', spaced(35), { more: 'absent' }],
  ['neither next nor more', inThrees, { next: 'none', more: 'absent' }],
  [
    'neither next nor headers, but a manifest',
    inThrees,
    { next: 'none', digits: 'no headers', manifest: true },
  ],
  ['no date headers', spaced(5), { digits: 'no headers', cap: 2 }],
  ['headers cut to milliseconds', spaced(35, 301), { next: 'none', digits: 3 }],
  ['headers cut to seconds, with pages inside one', spaced(35, 40_001), { next: 'none', digits: 0 }],
  ['headers rounded to seconds', spaced(35, 300_001), { next: 'none', digits: 0, rounds: true }],
  ['one date for all', oneDate, {}],
  ["medallion's cursor", oneDate, { next: 'queue' }],
  ['a cursor that expires', inThrees, { next: 'queue', life: 2 }],
  [
    'a cursor that expires in a long run',
    [...spaced(15), ...oneDate.map(() => 2e7)],
    { next: 'queue', life: 4 },
  ],
  ['a cursor that leads to the first page', inThrees, { next: 'ignored' }],
  ['404 for an empty page', spaced(30), { empty: 404, more: 'when full' }],
  ['more on a full last page', spaced(30), { next: 'none', more: 'when full', empty: 'null' }],
  ['ignored parameters', spaced(35), { ignores: ['added_after', 'limit', 'match[version]'] }],
  ['refused parameters', spaced(35), { refuses: ['added_after', 'limit', 'match[version]'] }],
  ['500 for a parameter', spaced(35), { refuses: ['match[spec_version]'], refusal: 500 }],
  ['newest first', spaced(35), { order: reversed }],
  ['no order', spaced(35), { order: shuffled }],
];

test.each(READABLE)('%s: each object comes once, and later ones follow', async (_, times, habits) => {
  const rows = rowsAt(times);
  const { url } = await serve(taxii(rows, habits));
  const first = await read(url);
  expect(first).toMatchObject({ ids: idsOf(rows), error: undefined });
  const idle = await read(`${url}objects`, first.checkpoint);
  expect(idle).toMatchObject({ ids: [], error: undefined });

  const later = rowsAt([times.at(-1), times.at(-1) + 5e6], 100);
  rows.push(...later);
  const third = await read(url, idle.checkpoint);
  expect(third).toMatchObject({ ids: expect.arrayContaining(idsOf(later)), error: undefined });
  if (!habits.order) expect(third.ids).toHaveLength(2);
});

test.each(READABLE)('%s: no checkpoint skips an object', async (_, times, habits) => {
  const rows = rowsAt(times);
  const { url } = await serve(taxii(rows, habits));
  for (const batches of [1, 2, 3, 4]) {
    const before = await read(url, {}, { batches });
    const after = await read(url, before.checkpoint);
    expect([after.error, [...new Set([...before.ids, ...after.ids])].sort()]).toEqual([
      undefined,
      idsOf(rows),
    ]);
  }
});

test.each<[string, number[], Habits]>([
  ['share one date', oneDate, { next: 'none' }],
  ['share one date', oneDate, { next: 'ignored', digits: 0 }],
  ['share one date', [...oneDate, 5e6], { next: 'none', more: 'absent' }],
  ['share one date', oneDate, { next: 'queue', life: 2 }],
  ['share one date', spaced(35), { next: 'none', ignores: ['added_after'] }],
  ['refuses "added_after"', spaced(35), { next: 'none', refuses: ['added_after'] }],
  ['share one date', [0, ...spaced(10, 0).map(() => 3e5)], { next: 'none', order: reversed }],
  ['share one date', [0, ...spaced(20, 0).map(() => 3e5)], { life: 2, order: reversed }],
  ['nor dates', spaced(35), { next: 'none', digits: 'no headers' }],
  ['not in date order', spaced(35), { next: 'none', order: reversed }],
  ['not in date order', spaced(35), { next: 'none', order: shuffled }],
  [
    'not in date order',
    spaced(35),
    { next: 'none', order: (rows) => (rows.length < 20 ? reversed(rows) : rows) },
  ],
])('a point that cannot be passed is an error: %s (%#)', async (message, times, habits) => {
  const rows = rowsAt(times);
  const { url, requests } = await serve(taxii(rows, habits));
  const stuck = await read(url);
  expect(stuck.error?.message).toContain(message);
  expect(requests.length).toBeLessThan(80);
  const mended = await read((await serve(taxii(rows))).url, stuck.checkpoint);
  expect([...new Set([...stuck.ids, ...mended.ids])].sort()).toEqual(idsOf(rows));
});

test('with any mix of habits, success means that nothing is missing', async () => {
  let handle: ReturnType<typeof taxii>;
  const { url } = await serve((...request: [URL, unknown]) => handle(...request));
  const habits = fc.record({
    cap: fc.integer({ min: 3, max: 8 }),
    next: fc.constantFrom('offset', 'queue', 'ignored', 'none'),
    life: fc.constantFrom(1, 2, 99),
    more: fc.constantFrom('true', 'when full'),
    digits: fc.constantFrom(0, 3, 6, 'no headers'),
    rounds: fc.boolean(),
    manifest: fc.boolean(),
    empty: fc.constantFrom(404, 'null', undefined),
    order: fc.constantFrom(undefined, undefined, reversed),
  });
  const gaps = fc.array(fc.constantFrom(0, 1, 400, 300_000, 2_000_000), { maxLength: 25, size: 'max' });
  const property = fc.asyncProperty(habits, gaps, fc.nat(5), async (habits, gaps, batches) => {
    let time = 0;
    const rows = rowsAt(gaps.map((gap) => (time += gap)));
    handle = taxii(rows, habits as Habits);
    const before = await read(url, {}, { batches });
    let after = await read(url, before.checkpoint);
    const ids = [...before.ids, ...after.ids];
    if (after.error) {
      expect(after.error.message).toContain('cannot be read');
      handle = taxii(rows);
      after = await read(url, { ...after.checkpoint, next: undefined });
    }
    expect([...new Set([...ids, ...after.ids])].sort()).toEqual(idsOf(rows));
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.MUTATION_ROUNDS ?? 1) * 60 });
});

test('a run of one date is passed with a larger page, and is not read at every poll', async () => {
  const rows = rowsAt(spaced(2500, 0));
  const { url } = await serve(taxii(rows, { next: 'none', cap: 5000 }));
  const first = await read(url);
  expect(first.ids).toEqual(idsOf(rows));
  const second = await read(url, first.checkpoint);
  expect(await read(url, second.checkpoint)).toMatchObject({ ids: [], error: undefined });
});

test('a reading goes on where it stopped', async () => {
  for (const next of ['offset', 'none'] as const) {
    const { url } = await serve(taxii(rowsAt(spaced(100)), { next }));
    const { checkpoint } = await read(url, {}, { batches: 8 });
    expect((await read(url, checkpoint)).ids.length).toBeLessThan(45);
  }
});

test('an object that is committed late, behind a date already read, is not missed', async () => {
  const now = (Date.now() - Date.parse('2024-01-01')) * 1000;
  const rows = rowsAt([now - 3e6, now - 1e6]);
  const { url } = await serve(taxii(rows));
  const { checkpoint } = await read(url);
  rows.push(...rowsAt([now - 2e6], 7));
  expect((await read(url, checkpoint)).ids).toContain('x--7');
});

test('all versions are asked for, and fetched from the start once a server offers them', async () => {
  const rows = [{ ...rowsAt([0], 99)[0], isOld: true }, ...rowsAt([5e6, 9e6])];
  const habits = { refuses: ['match[version]'] };
  const { url, requests } = await serve(taxii(rows, habits));
  const first = await read(url);
  expect(first.ids).toEqual(['x--0', 'x--1']);
  expect(requests.at(-1).url.searchParams.get('match[spec_version]')).toBe('2.0,2.1');
  habits.refuses = [];
  expect((await read(url, first.checkpoint)).ids).toContain('x--99');
});

test('a server that finds nothing for the version "all" is asked without it', async () => {
  const handle = taxii(rowsAt(spaced(3)));
  const { url } = await serve((url, response) =>
    url.searchParams.has('match[version]') ? json(response, {}) : handle(url, response),
  );
  expect((await read(url)).ids).toHaveLength(3);
});

test("the URL's own filters are never dropped", async () => {
  const rows = rowsAt(spaced(30));
  const { url } = await serve(taxii(rows, { next: 'none', refuses: ['match[version]'] }));
  expect((await read(`${url}?added_after=2024-01-01T00:00:10Z`)).ids).toEqual(idsOf(rows.slice(10)));
  expect((await read(`${url}?match[version]=first`)).error.message).toContain('(HTTP 400): Bad parameter');
});

test('404 is an empty page only in a collection that exists', async () => {
  const { url } = await serve(taxii([], { empty: 404 }));
  expect(await read(url)).toMatchObject({ ids: [], error: undefined });
  for (const checkpoint of [{}, { added_after: '2024-01-01T00:00:00.000Z' }])
    expect((await read(url.replace('c1', 'c2'), checkpoint)).error.status).toBe(404);
});

test('empty pages with ever new cursors end in an error', async () => {
  let cursor = 0;
  const fetcher = { get: async () => Response.json({ more: true, next: ++cursor }) };
  expect((await read('http://127.0.0.1/collections/c1/', {}, { fetcher })).error.message).toContain(
    'cannot be read',
  );
});
