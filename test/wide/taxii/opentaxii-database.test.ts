import { describe, expect, test } from 'vitest';
import { startServer } from '../../support/server.ts';
import { basic, clientOf, stix } from '../../taxii/client.ts';
import { expected, useInheritedServer } from './opentaxii-fixture.ts';
import { instant, type Meaning, messageMeaning } from './opentaxii-meaning.ts';

const NAMESPACE = 'http://taxii.mitre.org/messages/taxii_xml_binding-1.1';
const callers = [...expected.accounts, { username: 'anonymous', ...expected.anonymous }];

function pathOf(name: string) {
  const { api_root_id, id } = expected.taxii2_collections[name];
  return `/taxii2/${api_root_id}/collections/${id}`;
}

function blocksOf(name: string) {
  const { block_ids } = expected.taxii1_collections.find((collection) => collection.name === name);
  return expected.content_blocks
    .filter(({ id }) => block_ids.includes(id))
    .map((block) => [block.timestamp_label, block.binding_id, block.binding_subtype, block.stored_content])
    .sort(([a], [b]) => a.localeCompare(b));
}

function blocksIn({ Content_Block = [] }: Meaning) {
  return Content_Block.map(({ Timestamp_Label: [label], Content_Binding: [binding], Content: [content] }) => [
    label,
    binding.binding_id,
    binding.Subtype?.[0].subtype_id ?? null,
    content,
  ]);
}

/** An unavailable collection is hidden, and a missing right is no longer called NOT_FOUND. */
function refusalOf(name: string, recorded: string) {
  if (recorded === 'UNAUTHORIZED') return recorded;
  return name === 'retired' ? 'NOT_FOUND' : 'UNAUTHORIZED';
}

describe.each(['UTC', 'America/New_York', 'Asia/Kathmandu'])('with the database in %s', (zone) => {
  const server = useInheritedServer({
    seedSql: `do $$ begin execute format('alter database %I set timezone = %L', current_database(), '${zone}'); end $$`,
    env: { TZ: zone },
  });
  const admin = clientOf(server, basic('admin', 'admin-pass'));

  describe.each(callers)('$username', ({ username, password, sees }) => {
    const authorization = password && basic(username, password);
    const caller = clientOf(server, authorization);

    async function send(path: string, name: string, attributes = '') {
      const response = await fetch(server.url + path, {
        method: 'POST',
        headers: { 'Content-Type': 'application/xml', ...(authorization && { authorization }) },
        body: `<${name} xmlns="${NAMESPACE}" message_id="1" ${attributes}/>`,
      });
      return messageMeaning(await response.text());
    }

    test('has the TAXII 2 rights that OpenTAXII gave', async () => {
      for (const [id, seen] of Object.entries(sees.taxii2.api_roots)) {
        const { status, body } = await caller.get(`/taxii2/${id}/collections/`);
        expect({ list_status: status, collections_listed: body.collections?.length ?? 0 }).toEqual(seen);
      }
      for (const [name, seen] of Object.entries<Meaning>(sees.taxii2.collections)) {
        const info = await caller.get(`${pathOf(name)}/`);
        const page = await caller.get(`${pathOf(name)}/objects/`);
        expect({
          info_status: info.status,
          can_read: info.body.can_read ?? false,
          can_write: info.body.can_write ?? false,
          objects_status: page.status,
          objects: page.body.objects?.length ?? 0,
          // OpenTAXII says 404 for a missing right.
        }).toEqual({ ...seen, objects_status: seen.objects_status === 404 ? 403 : seen.objects_status });
      }
    });

    test('gets each object and version, with its dates', async () => {
      for (const [name, { can_read }] of Object.entries<Meaning>(sees.taxii2.collections)) {
        if (!can_read) continue;
        const stored = expected.taxii2_collections[name].versions_in_order_added;
        expect(await caller.walk(`${pathOf(name)}/objects/?limit=7`)).toEqual(
          stored.filter(({ is_latest }) => is_latest).map(({ object }) => object),
        );
        expect(
          await caller.walk(`${pathOf(name)}/objects/?match[version]=all&limit=7`, 'added_after'),
        ).toEqual(stored.map(({ object }) => object));
        const manifest = await caller.walk(`${pathOf(name)}/manifest/?match[version]=all`);
        expect(manifest.map(({ id, version, date_added }) => [id, instant(version), date_added])).toEqual(
          stored.map(({ id, version, date_added }) => [id, version, date_added]),
        );
      }
    });

    test('gets the TAXII 1 collections and blocks', async () => {
      const { listed, poll } = sees.taxii1;
      const { status_type, Collection = [] } = await send(
        '/services/collection-management',
        'Collection_Information_Request',
      );
      expect(status_type ?? Collection.map(({ collection_name }) => collection_name).sort()).toEqual(
        Array.isArray(listed) ? listed.filter((name) => name !== 'retired') : listed,
      );
      for (const [name, seen] of Object.entries<string | number>(poll)) {
        const answer = await send('/services/poll', 'Poll_Request', `collection_name="${name}"`);
        expect(answer.status_type ?? blocksIn(answer), name).toEqual(
          typeof seen === 'number' ? blocksOf(name) : refusalOf(name, seen),
        );
      }
    });

    test('needs credentials for a discovery service that does not say otherwise', async () => {
      const { name, status_type } = await send('/services/discovery', 'Discovery_Request');
      expect(status_type ?? name).toBe(password ? 'Discovery_Response' : 'UNAUTHORIZED');
    });
  });

  test('an inherited collection knows its own objects, and takes new ones after them', async () => {
    const objects = `${pathOf('private')}/objects/`;
    const page = await admin.get(objects);
    const { successes } = (await admin.send('POST', objects, page.text)).body;
    expect(successes.map(({ message }) => message)).toEqual(Array(25).fill(undefined));
    const object = stix();
    await admin.add(pathOf('private'), [object]);
    expect(await admin.walk(`${objects}?limit=4`, 'added_after')).toEqual([...page.body.objects, object]);
  });
});

describe('the schema', () => {
  const server = useInheritedServer();

  test('a new database gets the same columns and constraints as an inherited one', async ({
    onTestFinished,
  }) => {
    const fresh = await startServer({ program: 'parapet', args: ['--only', 'taxii'] });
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
});
