import { beforeAll, expect, test } from 'vitest';
import { useSync } from '../sync/client.ts';

const { server, admin, sync, state } = useSync();
const remove = async (fields: object) =>
  (await admin.send('POST', '/management/content/delete', fields)).body;
const volumes = async () => Object.fromEntries((await state()).collections.map((c) => [c.name, c.volume]));
const window = { collections: ['a'], begin: '2020-01-01', end: '2022-01-01T02:00:00+02:00' };

beforeAll(async () => {
  await sync(`
    services: [{id: inbox, type: inbox, address: /inbox}]
    collections: [{name: a, service_ids: [inbox]}, {name: b}, {name: large}, {name: doomed}]`);
  await server.sql(`
    insert into inbox_messages (id, original_message, service_id) select n, '', 'inbox' from generate_series(1, 5) n;
    create temporary table given (id, label, message, collections) as values
      (1, '2020-01-01Z', 1, 'a'), (2, '2021-01-01Z', 1, 'a'), (3, '2021-01-01Z', 2, 'a b doomed'),
      (4, '2022-01-01Z', 3, 'a'), (5, '2022-01-01 00:00:00.000001Z', 3, 'a'),
      (6, '2021-01-01Z', 4, 'doomed'), (7, '2021-01-01Z', 5, 'large');
    insert into given select n, '2999-01-01Z', null, 'large' from generate_series(101, 10100) n;
    insert into content_blocks (id, timestamp_label, inbox_message_id, content)
    select id, label::timestamptz, message, '' from given;
    insert into collection_to_content_block (collection_id, content_block_id)
    select c.id, g.id from given g join data_collections c on c.name = any(string_to_array(collections, ' '));
    update data_collections set volume = 99`);
});

test.each([
  [{ ...window, collections: ['a', 'nope'] }, '"nope"'],
  [{ ...window, collections: [] }, 'collections'],
  [{ ...window, end: '2019-01-01' }, 'end must be later than begin'],
  [{ ...window, begin: 'yesterday' }, 'begin must be a real date'],
])('%j is refused', async (fields, cause) => {
  expect((await remove(fields)).error).toContain(cause);
});

test('a dry run counts what the real one deletes, which also corrects the volume', async () => {
  expect(await remove({ ...window, dry_run: true })).toEqual({ deleted: 3, more: false });
  expect(await volumes()).toMatchObject({ a: 99 });
  expect(await remove({ ...window, with_messages: true })).toEqual({ deleted: 3, more: false });
  expect(await volumes()).toMatchObject({ a: 2, b: 99 });
});

test('a large deletion takes several calls', async () => {
  expect(await remove({ collections: ['large'] })).toEqual({ deleted: 10_000, more: true });
  expect(await remove({ collections: ['large'] })).toEqual({ deleted: 1, more: false });
  expect(await volumes()).toMatchObject({ large: 0 });
});

test('what is shared, outside the window or from a pruned inbox is still there', async () => {
  const reply = await sync(
    'prune_services: true\ncollections: [{name: a}, {name: b}, {name: large}]',
    '?force_delete=true',
  );
  expect(reply).toMatchObject({ services: { deleted: 1 }, collections: { deleted: 1 } });
  const [left] = await server.sql(`
    select array(select id from inbox_messages order by id) as messages, array(
      select concat_ws(' ', b.id, name) from content_blocks b
      left join collection_to_content_block on content_block_id = b.id
      left join data_collections c on c.id = collection_id order by 1) as blocks,
      (select last_label <= now() from data_collections where name = 'large') as mark_follows_clock`);
  expect(left).toEqual({ blocks: ['1 a', '3 b', '5 a'], messages: [2, 5], mark_follows_clock: true });
});
