import { preferIndexOrder } from '../../db/planner.ts';
import type { Sql } from '../../platform/db.ts';
import { objectListing } from '../v2/listings.ts';
import { candidates } from '../v2/pages.ts';
import { LATEST } from '../v2/parameters.ts';
import { STIX_ID } from '../v2/value-syntax.ts';
import type { BlocklistQuery } from './batches.ts';

/** A name is repeated on every row of its source. */
const MAX_NAME_LENGTH = 200;
const MAX_IDENTITY_BYTES = 64 * 1024;
const IDS_AT_ONCE = 100;

/** The names of the identities that are in the collection and that the caller may see, by id. */
export async function sourceNames(
  sql: Sql,
  { collectionId, match: { ceiling } }: BlocklistQuery,
  references: unknown[],
): Promise<Map<unknown, string>> {
  const wanted = [...new Set(references)].filter(
    (id): id is string => typeof id === 'string' && STIX_ID.test(id),
  );
  const names = new Map<unknown, string>();
  const decoder = new TextDecoder();
  const paging = { addedAfter: undefined, after: undefined, limit: IDS_AT_ONCE };
  for (let at = 0; at < wanted.length; at += IDS_AT_ONCE) {
    const match = { ids: wanted.slice(at, at + IDS_AT_ONCE), versions: LATEST, ceiling };
    const [, rows] = await sql.batch([
      preferIndexOrder(sql),
      sql<{ id: string; object: Uint8Array }[]>`
        select o.id, ${objectListing.item(sql)} as object
        from ${candidates(sql, { collectionId, match, paging }, IDS_AT_ONCE).rows}
        where octet_length(o.serialized_data::text) <= ${MAX_IDENTITY_BYTES}`,
    ]);
    for (const { id, object } of rows) {
      const { name } = JSON.parse(decoder.decode(object));
      if (typeof name === 'string' && name) names.set(id, name.slice(0, MAX_NAME_LENGTH));
    }
  }
  return names;
}
