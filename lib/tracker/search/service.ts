import type { Fragment, Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import type { Page } from '../operations/lists.ts';
import { visiblePentests } from '../operations/visibility.ts';
import type { Hit, SearchQuery } from './schemas.ts';
import { type HitType, hitTypes, type SearchSource, sourcesFor } from './sources.ts';

const SNIPPET_LENGTH = 200;
const SNIPPET_LEAD = 60;
const TITLE_LENGTH = 300;

function pentestColumn(sql: Sql, type: HitType): Fragment {
  return type === 'pentest' ? sql`id` : sql`pentest_id`;
}

async function describeHits(
  sql: Sql,
  q: string,
  type: HitType,
  source: SearchSource,
  ids: number[],
): Promise<Hit[]> {
  if (ids.length === 0) return [];
  return sql<Hit[]>`
    select ${type}::text as type, id, ${pentestColumn(sql, type)} as pentest_id, ${source.assetId ?? sql`null`} as asset_id,
      left(${source.title}, ${TITLE_LENGTH}) as title,
      regexp_replace(
        substr(whole, greatest(strpos(lower(whole), lower(${q})) - ${SNIPPET_LEAD}, 1), ${SNIPPET_LENGTH}), '\\s+', ' ', 'g') as snippet
    from ${sql(source.table)} hit, concat_ws(' ', ${sql`,`.join(source.text)}) as whole
    where id = any(${ids}::bigint[]) order by id`;
}

/** Results come by type, and then oldest first. Each table is read once, for its count and its first ids. */
export async function search(sql: Sql, caller: Caller, query: SearchQuery): Promise<Page<Hit>> {
  const { q, pentest_id, page, page_size } = query;
  const sources = sourcesFor(sql, q);
  const within = pentest_id ? sql`= ${pentest_id}` : sql`= any(array${visiblePentests(sql, caller)})`;
  const [start, end] = [(page - 1) * page_size, page * page_size];

  const found = await Promise.all(
    hitTypes
      .filter((type) => query.type?.includes(type) ?? true)
      .map(async (type) => {
        const [matching] = await sql<[{ count: number; ids: number[] }]>`
          select cardinality(ids) as count, array(select unnest(ids) order by 1 limit ${end}) as ids
          from (
            select coalesce(array_agg(id), '{}') as ids from ${sql(sources[type].table)} f
            where ${pentestColumn(sql, type)} ${within} and ${sources[type].matches}) hits`;
        return { type, ...matching };
      }),
  );

  let total = 0;
  const shown = found.map(({ type, count, ids }) => {
    const onPage = ids.slice(Math.max(start - total, 0), Math.max(end - total, 0));
    total += count;
    return describeHits(sql, q, type, sources[type], onPage);
  });
  return { items: (await Promise.all(shown)).flat(), total, page, page_size };
}
