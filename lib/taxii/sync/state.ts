import type { Sql } from '../../platform/db.ts';
import { listAccountsWithHashes, type StoredAccount } from '../accounts/accounts.ts';
import { type DataCollection, listDataCollections } from '../v1/collections.ts';
import type { ServiceRow } from '../v1/services.ts';
import { listAllCollections } from '../v2/collections.ts';
import { type AccountHistory, readHistories } from './account-history.ts';
import type { SyncFile } from './file.ts';

interface Entities {
  services: ServiceRow[];
  collections: DataCollection[];
  accounts: StoredAccount[];
}

/** The contents of the database, compared with a sync file. */
export interface State extends Entities {
  /** What the file does not mention. */
  absent: Entities;
  /** What will exist afterwards. */
  serviceIds: Set<string>;
  collectionNames: Set<string>;
  /** By UUID. */
  taxii2Titles: Map<string, string>;
  histories: Map<string, AccountHistory>;
}

function absentFrom<Key extends string, Row extends Record<Key, string>>(
  entries: Record<Key, string>[],
  rows: Row[],
  key: Key,
): Row[] {
  const listed = new Set<string>(entries.map((entry) => entry[key]));
  return rows.filter((row) => !listed.has(row[key]));
}

export async function readState(sql: Sql, file: SyncFile): Promise<State> {
  const services = await sql<ServiceRow[]>`
    select id, type, _properties, parapet_properties from services order by id`;
  const collections = await listDataCollections(sql);
  const accounts = await listAccountsWithHashes(sql);
  const absent = {
    services: absentFrom(file.services, services, 'id'),
    collections: absentFrom(file.collections, collections, 'name'),
    accounts: absentFrom(file.accounts, accounts, 'username'),
  };
  const keptServices = file.prune_services ? [] : absent.services;
  const keptCollections = file.collections_not_in_config === 'delete' ? [] : absent.collections;
  return {
    services,
    collections,
    accounts,
    absent,
    serviceIds: new Set([...file.services, ...keptServices].map(({ id }) => id)),
    collectionNames: new Set([...file.collections, ...keptCollections].map(({ name }) => name)),
    taxii2Titles: new Map((await listAllCollections(sql)).map(({ id, title }) => [id, title ?? ''])),
    histories: await readHistories(sql),
  };
}
