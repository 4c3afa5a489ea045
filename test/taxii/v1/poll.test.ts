import { expect, test } from 'vitest';
import { startServer, useServer } from '../../support/server.ts';
import { clientOf } from './client.ts';
import { after, binding, block, COUNT_ONLY, CSV, STIX, tag, until } from './messages.ts';
import { accountRow, collectionRow, inheritedBlocks, openTaxiiDatabase } from './rows.ts';

const day = (n: number) => `2020-01-0${n}T00:00:00.000001Z`;
const numbers = (count: number) => Array.from({ length: count }, (_, n) => String(n + 1));

const server = useServer(async () => ({
  seedSql: await openTaxiiDatabase(
    ...['days', 'old', 'huge', 'four', 'tied', 'busy', 'heavy', 'future'].map((name) => collectionRow(name)),
    collectionRow('set', {
      type: 'DATA_SET',
      bindings: [
        [STIX, []],
        [CSV, []],
      ],
    }),
    collectionRow('disabled', { available: false }),
    collectionRow('push-only', { services: ['inbox'] }),
    accountRow('ann', { four: 'read' }),
    ...['days', 'set'].map((name) =>
      inheritedBlocks(name, `values ('3', '${day(3)}'), ('1', '${day(1)}'), ('2', '${day(2)}')`),
    ),
    inheritedBlocks(
      'old',
      `values ('<a>é</a>', null), ('<?xml version="1.0"?><b/>', null), ('<a/><b/>', null), ('<!DOCTYPE a><a/>', null), ('a & b' || chr(1), null)`,
    ),
    inheritedBlocks('huge', `select n::text, '${day(2)}' from generate_series(1, 10500) n`),
    `insert into result_sets values (now(), '12345678901234567890', 1, '[]', null, null);`,
  ),
}));
const [admin, ann] = [clientOf(server, 'admin'), clientOf(server, 'ann')];

test('a range leaves out its beginning and takes in its end, to the microsecond', async () => {
  expect((await admin.poll('days')).contents).toEqual(['1', '2', '3']);
  expect(await admin.poll('days', after(day(1)) + until(day(2)))).toMatchObject({
    contents: ['2'],
    begin: day(1),
    end: day(2),
    count: undefined,
  });
  expect((await admin.poll('days', after('2020-01-01T19:00:00-05:00'))).contents).toEqual(['2', '3']);
  expect(await admin.poll('days', after(day(1)) + COUNT_ONLY)).toMatchObject({ contents: [], count: '2' });
  expect(await admin.poll('set', until(day(1)))).toMatchObject({ contents: ['1'], end: undefined });
});

test('bindings and subtypes filter', async () => {
  const kinds = [binding(STIX), binding(CSV), binding(CSV, 'hosts'), binding(CSV, 'hashes')];
  await admin.push(
    ['set'],
    kinds.map((kind, n) => block(String(n), { kind })),
  );
  const ask = (wanted: string) => admin.poll('set', tag('Poll_Parameters', wanted));
  expect((await ask(binding(CSV))).contents).toEqual(['1', '2', '3']);
  expect((await ask(binding(CSV, 'hosts') + binding(STIX))).contents).toEqual(['0', '2']);
  expect((await admin.poll('set', binding(STIX))).contents).toEqual(['0']);
  expect(await ask(binding('urn:other'))).toMatchObject({
    status: 'UNSUPPORTED_CONTENT',
    details: { SUPPORTED_CONTENT: [STIX, CSV] },
  });
});

test.each([
  ['NOT_FOUND', 'unknown', ''],
  ['NOT_FOUND', 'disabled', ''],
  ['NOT_FOUND', 'push-only', ''],
  ['UNAUTHORIZED', 'days', ''],
  ['BAD_MESSAGE', '', ''],
  ['BAD_MESSAGE', 'four', after('yesterday')],
  ['BAD_MESSAGE', 'four', after(day(2)) + until(day(1))],
  ['BAD_MESSAGE', 'four', tag('Begin_Timestamp', day(1))],
  ['UNSUPPORTED_QUERY', 'four', tag('Poll_Parameters', tag('Query'))],
])('%s answers a poll of %j (%#)', async (status, collection, children) => {
  expect((await ann.poll(collection, children)).status).toBe(status);
});

test('inherited content is XML where it parses, and text otherwise', async () => {
  expect((await admin.poll('old')).contents).toEqual([
    '<a>é</a>',
    '<b/>',
    '&lt;a/&gt;&lt;b/&gt;',
    '&lt;!DOCTYPE a&gt;&lt;a/&gt;',
    'a &amp; b\uFFFD',
  ]);
});

test('many blocks, and large ones, stream whole and in order', async () => {
  expect(await admin.poll('huge')).toMatchObject({
    contents: numbers(10_500),
    attributes: { more: 'false' },
  });
  expect(await admin.poll('huge', '', '/paged')).toMatchObject({ contents: ['1', '2'], count: undefined });
  const contents = [...['a', 'b', 'c'].map((letter) => letter.repeat(700_000)), ...numbers(2100)];
  await admin.fill('heavy', contents);
  expect((await admin.poll('heavy')).contents).toEqual(contents);
});

test('a long result is counted, and cut into parts, across the stretches in which it is read', async () => {
  expect((await admin.poll('huge', COUNT_ONLY)).count).toBe('10500');
  const id = (await admin.poll('huge', '', '/paged')).attributes.result_id;
  for (const part of [2502, 2503, 5003, 5250]) {
    expect(await admin.part('huge', id, part)).toMatchObject({
      contents: [String(2 * part - 1), String(2 * part)],
      attributes: { more: String(part < 5250) },
    });
  }
});

test('parts end where the result did, and are for the account that asked', async () => {
  await admin.fill('four', numbers(4));
  const first = await ann.poll('four', '', '/paged');
  const id = first.attributes.result_id;
  expect(first).toMatchObject({
    contents: ['1', '2'],
    end: first.blocks[1].label,
    attributes: { more: 'true' },
  });
  await server.sql(inheritedBlocks('four', `values ('late', '${day(1)}')`));
  await admin.fill('four', ['later']);

  const second = await ann.part('four', id, 2);
  expect(second).toMatchObject({
    contents: ['3', '4'],
    begin: first.end,
    attributes: { more: 'false', result_part_number: '2' },
  });
  expect((await ann.part('four', id, 1)).contents).toEqual(['1', '2']);
  expect((await ann.poll('four', after(second.end))).contents).toEqual(['later']);
  for (const part of [3, '99999999999999999999']) {
    expect(await ann.part('four', id, part)).toMatchObject({
      status: 'INVALID_RESPONSE_PART',
      details: { MAX_PART_NUMBER: ['2'] },
    });
  }
  expect((await ann.part('four', id, 0)).status).toBe('BAD_MESSAGE');
  expect((await admin.part('four', id, 2)).status).toBe('NOT_FOUND');
  expect((await ann.part('days', id, 2)).status).toBe('UNAUTHORIZED');
});

test("OpenTAXII's result sets can be continued", async () => {
  expect((await admin.part('days', '12345678901234567890', 2)).contents).toEqual(['3']);
});

test('a label in the future does not carry a poller past what is still to come', async () => {
  await server.sql(inheritedBlocks('future', `values ('far', '9999-12-31T23:59:59.999999Z')`));
  const { contents, end } = await admin.poll('future');
  await admin.fill('future', ['now']);
  expect([contents, (await admin.poll('future', after(end))).contents]).toEqual([['far'], ['now', 'far']]);
});

test.each(['/poll', '/paged'])('resuming at %s beside writers misses and repeats nothing', async (path) => {
  const { databaseUrl } = server;
  const other = databaseUrl && path === '/poll' ? await startServer({ databaseUrl }) : undefined;
  let { end } = await admin.poll('busy');
  const sent: string[] = [];
  let writing = true;
  const writers = numbers(4).map(async (writer) => {
    for (const round of numbers(10)) {
      const contents = numbers(3).map((n) => `${writer}.${round}.${n}`);
      await clientOf(other && +writer % 2 ? other : server, 'admin').fill('busy', contents);
      sent.push(...contents);
    }
  });
  const written = Promise.all(writers).finally(() => {
    writing = false;
    return other?.stop();
  });

  const seen: string[] = [];
  for (let more = true; more; ) {
    more = writing;
    const reply = await admin.poll('busy', after(end), path);
    seen.push(...reply.contents);
    end = reply.end;
    more ||= reply.attributes.more === 'true';
  }
  await written;
  expect(seen.sort()).toEqual(sent.sort());
});

test('equal labels are cut into parts in any order, which survive a deletion', async () => {
  await server.sql(
    inheritedBlocks('tied', `select 't' || n, '${day(1)}'::text from generate_series(1, 7) n`),
  );
  const first = await admin.poll('tied', '', '/paged');
  const part = async (n: number) => (await admin.part('tied', first.attributes.result_id, n)).contents;
  expect(first.end).toBe('2020-01-01T00:00:00.000000Z');
  expect(await part(4)).toEqual(['t7']);
  await server.sql(`delete from content_blocks where content = 't1'`);
  expect([await part(2), await part(3)]).toEqual([
    ['t3', 't4'],
    ['t5', 't6'],
  ]);
});
