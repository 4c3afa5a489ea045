import type { Sql } from '../../platform/db.ts';
import { revokeEverywhere } from '../accounts/permissions.ts';
import { storedBindings } from '../v1/bindings.ts';
import type { DataCollection } from '../v1/collections.ts';
import { deleteDataCollection } from '../v1/delete-content.ts';
import { differingKeys, type SyncChange } from './change.ts';
import type { SyncFile } from './file.ts';
import type { CollectionEntry } from './schema.ts';
import type { State } from './state.ts';

type Definition = {
  type: string;
  description: string | null;
  available: boolean;
  accept_all_content: boolean;
  supported_content: string;
  service_ids: string[];
};

function wantedBy(entry: CollectionEntry, file: SyncFile): Definition {
  return {
    type: (entry.type ?? 'data_feed').toUpperCase(),
    description: entry.description ?? null,
    available: entry.available ?? true,
    accept_all_content: entry.accept_all_content ?? !file.isOpenTaxii,
    supported_content: storedBindings(entry.supported_content),
    service_ids: [...new Set(entry.service_ids)].sort(),
  };
}

function heldBy({ type, description, available, ...collection }: DataCollection): Definition {
  return {
    type,
    description,
    available,
    accept_all_content: collection.acceptAllContent,
    supported_content: storedBindings(collection.supportedContent),
    service_ids: [...collection.serviceIds].sort(),
  };
}

async function save(sql: Sql, name: string, wanted: Definition, exists: boolean): Promise<void> {
  const { supported_content: bindings, service_ids, ...columns } = wanted;
  const row = { name, bindings, ...columns };
  const [{ id }] = await (exists
    ? sql<[{ id: number }]>`update data_collections set ${sql(row)} where name = ${name} returning id`
    : sql<[{ id: number }]>`
      insert into data_collections (name, type, description, available, accept_all_content, bindings, volume, date_created)
      values (${name}, ${row.type}, ${row.description}, ${row.available}, ${row.accept_all_content}, ${bindings}, 0, now())
      returning id`);
  await sql`delete from service_to_collection where collection_id = ${id}`;
  await sql`
    insert into service_to_collection (service_id, collection_id) select unnest(${service_ids}::text[]), ${id}::int`;
}

export function* collectionChanges(file: SyncFile, state: State): Generator<SyncChange> {
  const kind = 'collection';
  const stored = new Map(state.collections.map((collection) => [collection.name, collection]));
  for (const entry of file.collections) {
    const { name } = entry;
    const [held, wanted] = [stored.get(name), wantedBy(entry, file)];
    const keys = held && differingKeys(heldBy(held), wanted);
    if (keys?.length === 0) continue;
    const action = held ? 'updated' : 'created';
    yield { kind, name, action, keys, apply: (sql) => save(sql, name, wanted, held !== undefined) };
  }
  for (const { id, name, available } of state.absent.collections) {
    if (file.collections_not_in_config === 'delete') {
      const apply: SyncChange['apply'] = (sql) =>
        deleteDataCollection(sql, id).then(() => revokeEverywhere(sql, [name]));
      yield { kind, name, action: 'deleted', apply };
    } else if (file.collections_not_in_config === 'disable' && available) {
      const apply: SyncChange['apply'] = (sql) =>
        sql`update data_collections set available = false where id = ${id}`;
      yield { kind, name, action: 'disabled', apply };
    }
  }
}
