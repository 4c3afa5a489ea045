import { expect, test } from 'vitest';
import { startServer } from '../../support/server.ts';
import { useExchange } from '../client.ts';

const { server, admin, newCollection } = useExchange({ ownProcess: true });

test('a missing and a broken index are built on a large table, also by servers that start together', async () => {
  const { id, path } = await newCollection();
  await server.kill('SIGTERM');
  await server.sql(`
    drop index parapet_stixobject_by_date;
    insert into opentaxii_stixobject (pk, id, collection_id, type, spec_version, date_added, version, serialized_data)
    select md5(n::text)::uuid, 'tool--' || md5(n::text)::uuid, '${id}', 'tool', '2.1', '2024-01-01', '2020-01-01',
      ('{"name":"' || repeat('x', 1700) || '"}')::json
    from generate_series(1, 10000) n;
    update pg_index set indisvalid = false where indexrelid = 'parapet_stixobject_by_type'::regclass`);

  const { databaseUrl } = server;
  await Promise.all([
    server.restart(),
    databaseUrl && startServer({ databaseUrl }).then((other) => other.stop()),
  ]);

  expect((await admin.get(`${path}/objects/?limit=5&match[type]=tool`)).body.objects).toHaveLength(5);
  expect(
    await server.sql(
      `select indisvalid from pg_index where indexrelid::regclass::text like 'parapet_stixobject%'`,
    ),
  ).toEqual(Array(8).fill({ indisvalid: true }));
});
