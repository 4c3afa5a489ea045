import { createOpenTaxiiTables } from '../../../lib/taxii/migrations/opentaxii-tables.ts';
import { cheapHash } from '../client.ts';

const json = (value: unknown) => `'${JSON.stringify(value)}'`;

export function serviceRow(id: string, type: string, properties: object = {}) {
  const stored = 'properties' in properties ? properties : { address: `/${id}`, ...properties };
  return `insert into services (date_created, id, type, _properties) values (clock_timestamp(), '${id}', '${type}', ${json(stored)});`;
}

interface CollectionOptions {
  type?: string;
  available?: boolean;
  bindings?: unknown[];
  /** Every service, unless given. */
  services?: string[];
}

export function collectionRow(
  name: string,
  { type = 'DATA_FEED', available = true, bindings = [], services }: CollectionOptions = {},
) {
  return `
    insert into data_collections (name, type, accept_all_content, bindings, available, volume)
    values ('${name}', '${type}', ${bindings.length === 0}, ${json(bindings)}, ${available}, 0);
    insert into service_to_collection select id, lastval() from services where ${services ? `id = any('{${services}}')` : true};`;
}

export function accountRow(username: string, permissions: object = {}) {
  return `
    insert into accounts (username, password_hash, is_admin, _permissions)
    values ('${username}', '${cheapHash('secret')}', ${username === 'admin'}, ${json(permissions)});`;
}

/** Blocks as another program writes them. `rows` is a query for their text and label. */
export function inheritedBlocks(collection: string, rows: string) {
  return `
    with added as (
      insert into content_blocks (content, timestamp_label, binding_id)
      select convert_to(text, 'UTF8'), label::text::timestamptz, 'urn:x' from (${rows}) given (text, label) returning id)
    insert into collection_to_content_block select c.id, added.id from added, data_collections c where name = '${collection}';`;
}

/** A database as OpenTAXII leaves it, with `admin`, an inbox, a poll service, one with parts of two, and these rows. */
export async function openTaxiiDatabase(...rows: string[]) {
  let tables = '';
  const emptyDatabase = Object.assign(() => [], { unsafe: (text: string) => (tables = text) });
  await createOpenTaxiiTables(emptyDatabase as never);
  return [
    `${tables};`,
    accountRow('admin'),
    serviceRow('inbox', 'inbox'),
    serviceRow('poll', 'poll'),
    serviceRow('paged', 'poll', { max_result_size: 5, max_result_count: 2 }),
    ...rows,
  ].join('\n');
}
