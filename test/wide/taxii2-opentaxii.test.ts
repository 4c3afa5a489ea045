import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sharedData, startServer, useServer } from '../support/server.ts';
import { basic, clientOf, stix } from '../taxii/client.ts';

const read = (file: string) => readFileSync(sharedData('opentaxii', file), 'utf8');
const expected = JSON.parse(read('expected.json'));
const server = useServer({
  seedSql: read('legacy.sql'),
  settings: { auth: { secret: expected.auth_secret } },
});
const admin = clientOf(server, basic('admin', 'admin-pass'));

function pathOf(name: string) {
  const { api_root_id, id } = expected.taxii2_collections[name];
  return `/taxii2/${api_root_id}/collections/${id}`;
}

test.each([...expected.accounts, expected.anonymous])(
  '$username sees what OpenTAXII showed',
  async (account) => {
    const { username, password, sees } = account;
    const caller = clientOf(server, username && basic(username, password));
    for (const [id, seen] of Object.entries(sees.taxii2.api_roots)) {
      const { status, body } = await caller.get(`/taxii2/${id}/collections/`);
      expect({ list_status: status, collections_listed: body.collections?.length ?? 0 }).toEqual(seen);
    }
    for (const [name, seen] of Object.entries<{ objects_status: number }>(sees.taxii2.collections)) {
      const [info, page] = [
        await caller.get(`${pathOf(name)}/`),
        await caller.get(`${pathOf(name)}/objects/`),
      ];
      expect({
        info_status: info.status,
        can_read: info.body.can_read ?? false,
        can_write: info.body.can_write ?? false,
        objects_status: page.status,
        objects: page.body.objects?.length ?? 0,
        // OpenTAXII says 404 for a missing right.
      }).toEqual({ ...seen, objects_status: seen.objects_status === 404 ? 403 : seen.objects_status });
    }
  },
);

test('an inherited collection knows its own objects, and takes new ones after them', async () => {
  const objects = `${pathOf('private')}/objects/`;
  const page = await admin.get(objects);
  const { successes } = (await admin.send('POST', objects, page.text)).body;
  expect(successes.map(({ message }) => message)).toEqual(Array(25).fill(undefined));
  const object = stix();
  await admin.add(pathOf('private'), [object]);
  expect(await admin.walk(`${objects}?limit=4`, 'added_after')).toEqual([...page.body.objects, object]);
});

test('a new database gets the same columns and constraints as an inherited one', async ({
  onTestFinished,
}) => {
  const fresh = await startServer();
  onTestFinished(async () => void (await fresh.stop()));
  const shape = `
    select concat_ws(' ', table_name, column_name, udt_name, character_maximum_length, is_nullable, column_default) as line
    from information_schema.columns where table_schema = 'public'
    union all
    select conname || ' ' || pg_get_constraintdef(oid) from pg_constraint
    where connamespace = 'public'::regnamespace and contype <> 'n'
    union all
    select indexdef from pg_indexes where schemaname = 'public' and indexname not like 'ix_opentaxii_stixobject%'
    order by 1`;
  expect(await fresh.sql(shape)).toEqual(await server.sql(shape));
});
