import { readByIndexes } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { findingsMentioning, placeTextAmong } from '../findings/searched-text.ts';
import type { Caller } from '../operations/caller.ts';
import type { Page } from '../operations/lists.ts';
import { pentestsOf } from '../operations/visibility.ts';
import { readSearchTerm } from '../values/search-term.ts';
import { searchMatches } from '../vocabularies.ts';
import type { Hit, SearchQuery } from './schemas.ts';
import { type HitType, hitTypes, type SearchSource, sourcesFor } from './sources.ts';

const SNIPPET_LENGTH = 200;
const SNIPPET_LEAD = 60;
const TITLE_LENGTH = 300;

interface Ranked {
  type: HitType;
  id: number;
  /** An index into `searchMatches`. */
  rank: number;
}

function pentestColumn(sql: Sql, type: HitType): Fragment {
  return type === 'pentest' ? sql`id` : sql`pentest_id`;
}

/** Reads a table once, for the number of its hits and the best of them. Arrays cost half of what a window would. */
async function bestOf(
  sql: Sql,
  type: HitType,
  source: SearchSource,
  within: Fragment,
  limit: number,
): Promise<{ count: number; best: Ranked[] }> {
  const { table, matches, isPrefix, isExact, isHost = sql`false`, closeness = sql`0` } = source;
  const query = sql<(Omit<Ranked, 'type'> & { count: number })[]>`
    select best.id, best.rank, cardinality(ids) as count
    from (
      select array_agg(id) as ids, array_agg(${closeness}) as distances, array_agg(
        case when ${isPrefix} then case when ${isExact} then 0 else 2 end when ${isHost} then 1 else 3 end) as ranks
      from ${sql(table)} f where ${pentestColumn(sql, type)} ${within} and ${matches}) hits,
    lateral (
      select * from (select unnest(ranks) as rank, unnest(distances) as distance, unnest(ids) as id) each_hit
      order by rank, distance, id limit ${limit}) best
    order by rank, distance, id`;
  const [rows] = await sql.batch([query]);
  return { count: rows[0]?.count ?? 0, best: rows.map(({ id, rank }) => ({ type, id, rank })) };
}

async function describeHits(
  sql: Sql,
  q: string,
  type: HitType,
  source: SearchSource,
  ids: number[],
): Promise<Omit<Hit, 'match'>[]> {
  if (ids.length === 0) return [];
  const places = readSearchTerm(q).spellings.map(
    (text) => sql`nullif(strpos(lower(whole), lower(${text})), 0)`,
  );
  const inPlaces = type === 'finding' ? [(await placeTextAmong(sql, ids, q)).text] : [];
  const query = sql<Omit<Hit, 'match'>[]>`
    select ${type}::text as type, id, ${pentestColumn(sql, type)} as pentest_id, ${source.assetId ?? sql`null`} as asset_id,
      left(${source.title}, ${TITLE_LENGTH}) as title,
      regexp_replace(
        substr(whole, greatest(least(${sql`,`.join(places)}) - ${SNIPPET_LEAD}, 1), ${SNIPPET_LENGTH}), '\\s+', ' ', 'g') as snippet
    from ${sql(source.table)} f, concat_ws(' ', ${sql`,`.join([...source.text, ...inPlaces])}) as whole
    where id = any(${ids}::bigint[])`;
  return readByIndexes(sql, query);
}

/** Results come by how well they match, and then by type. */
export async function search(sql: Sql, caller: Caller, query: SearchQuery): Promise<Page<Hit>> {
  const { q, pentest_id, page, page_size } = query;
  const pentests = pentestsOf(sql, caller, pentest_id);
  const within = pentest_id ? sql`= ${pentest_id}` : sql`= any(array${pentests})`;
  const types = hitTypes.filter((type) => query.type?.includes(type) ?? true);
  const findingIds = types.includes('finding') ? await findingsMentioning(sql, pentests, q) : [];
  const sources = sourcesFor(sql, q, findingIds);
  const end = page * page_size;

  const found = [];
  for (const type of types) found.push(await bestOf(sql, type, sources[type], within, end));
  const shown = found
    .flatMap(({ best }) => best)
    .sort((one, other) => one.rank - other.rank)
    .slice(end - page_size, end);
  const described = await Promise.all(
    types.map((type) => {
      const ids = shown.filter((hit) => hit.type === type).map(({ id }) => id);
      return describeHits(sql, q, type, sources[type], ids);
    }),
  );
  const byKey = new Map(described.flat().map((hit) => [`${hit.type}:${hit.id}`, hit]));
  // A read holds no lock, so a row may have gone meanwhile.
  const items = shown.flatMap(({ type, id, rank }) => {
    const hit = byKey.get(`${type}:${id}`);
    return hit ? { ...hit, match: searchMatches[rank] as Hit['match'] } : [];
  });
  return { items, total: found.reduce((sum, { count }) => sum + count, 0), page, page_size };
}
