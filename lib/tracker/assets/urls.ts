import { withoutIndex } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { type AssetNames, isHostOf, loadAssetNames } from '../hosts/asset-names.ts';
import { containsAnySpelling } from '../hosts/text-search.ts';
import type { Caller } from '../operations/caller.ts';
import { type Page, selectPage } from '../operations/lists.ts';
import type { Pentest } from '../operations/pentest.ts';
import { visiblePentests } from '../operations/visibility.ts';
import { engagementColumns } from './lists.ts';
import type { LookupQuery, SeenUrl } from './schemas.ts';

/** Whether `value` is one of the asset's URLs or lies below one: `/app` holds `/app/login`, not `/apple`. */
function isBelow(sql: Sql, { subject, values }: AssetNames): Fragment {
  if (subject.kind !== 'url' && subject.kind !== 'api') return sql`true`;
  const patterns = values.flatMap((value) => {
    const base = value.replace(/\/$/, '').replace(/[\\%_]/g, '\\$&');
    const schemes = /^[a-z]+:\/\//.test(base) ? [''] : ['', 'http://', 'https://', 'ws://', 'wss://'];
    return schemes.flatMap((scheme) => ['', '/%', '?%', '#%'].map((rest) => scheme + base + rest));
  });
  return sql`value like any(${patterns}::text[])`;
}

/** Each URL once: from the newest engagement that has it, and as an asset if it is one there. */
async function selectUrls(
  sql: Sql,
  pentestId: number,
  isWithin: Fragment,
  query: LookupQuery,
): Promise<Page<SeenUrl>> {
  const identity = await loadAssetNames(sql, pentestId, query);
  const within = sql`pentest_id ${isWithin}`;
  const sameAssets = sql`(
    select id from tracker_assets where ${within} and value = any(${identity.values}::text[])
    union select asset_id from tracker_aliases where ${within} and value = any(${identity.values}::text[]))`;
  const observations = sql`
    select value, pentest_id, asset_id, id, source, last_seen from tracker_observations where kind in ('url', 'api')`;
  return selectPage(sql, query, {
    columns: sql`*, value as url, ${engagementColumns(sql)}`,
    from: sql`(
      select distinct on (value) * from (
        select value, pentest_id, id as asset_id, null::bigint as observation_id, null as source, created_at as last_seen
        from tracker_assets
        where kind in ('url', 'api') and ${within} and ${isHostOf(sql, sql`host`, identity)} and ${isBelow(sql, identity)}
        union all
        ${observations} and ${withoutIndex(sql, 'pentest_id')} ${isWithin} and ${isHostOf(sql, sql`named_host`, identity)} and ${isBelow(sql, identity)}
        union all
        ${observations} and asset_id in ${sameAssets}
      ) as seen order by value, pentest_id desc, observation_id nulls first) as urls`,
    where: [sql`true`, query.q && containsAnySpelling(sql, query.q, [sql`value`])],
    order: sql`value`,
  });
}

export function listUrls(sql: Sql, pentestId: number, query: LookupQuery): Promise<Page<SeenUrl>> {
  return selectUrls(sql, pentestId, sql`= ${pentestId}`, query);
}

/** An engagement is earlier by its start date, or by its creation where the dates do not tell. */
export function listEarlierUrls(
  sql: Sql,
  caller: Caller,
  { id, starts_on }: Pentest,
  query: LookupQuery,
): Promise<Page<SeenUrl>> {
  const earlier = sql`
    = any(array(
      select id from tracker_pentests where id in ${visiblePentests(sql, caller)}
      and coalesce(nullif(starts_on - ${starts_on}::text::date, 0), id - ${id}) < 0))`;
  return selectUrls(sql, id, earlier, query);
}
