import type { Sql } from '../../platform/db.ts';
import { type ContentBinding, toBindings } from './bindings.ts';
import { parseStored } from './stored-json.ts';

export interface DataCollection {
  id: number;
  name: string;
  type: 'DATA_FEED' | 'DATA_SET';
  description: string | null;
  available: boolean;
  acceptAllContent: boolean;
  /** As stored. Use `acceptedContent`, which also applies `acceptAllContent`. */
  supportedContent: ContentBinding[];
  volume: number;
  serviceIds: string[];
}

type CollectionRow = Omit<DataCollection, 'supportedContent'> & { bindings: string | null };

/** Every TAXII 1 collection or, given a service, those linked to it. Unavailable ones are included. */
export async function listDataCollections(sql: Sql, serviceId?: string): Promise<DataCollection[]> {
  const isLinked =
    serviceId === undefined
      ? sql`true`
      : sql`id in (select collection_id from service_to_collection where service_id = ${serviceId})`;
  const rows = await sql<CollectionRow[]>`
    select id, name, case upper(type) when 'DATA_SET' then 'DATA_SET' else 'DATA_FEED' end as type, description,
      available is not false as available, accept_all_content is true as "acceptAllContent", bindings,
      greatest(volume, 0) as volume,
      array(select service_id::text from service_to_collection where collection_id = c.id order by 1) as "serviceIds"
    from data_collections c where name is not null and ${isLinked} order by id`;
  return rows.map(({ bindings, ...row }) => ({
    ...row,
    supportedContent: toBindings(parseStored(bindings)),
  }));
}

/** Empty means any content. */
export function acceptedContent(collection: DataCollection): ContentBinding[] {
  return collection.acceptAllContent ? [] : collection.supportedContent;
}
