import type { Fragment, Sql } from '../../platform/db.ts';
import type { Caller } from '../identity/caller.ts';
import { contains, orderBy, searchTextHas } from '../operations/lists.ts';
import { visiblePentests } from '../operations/visibility.ts';
import { canonicalOrTyped, canonicalTag } from './links.ts';
import type { FindingFilters } from './schemas.ts';
import { severities } from './severity.ts';

// Every fragment here reads `tracker_findings f`.

export function findingColumns(sql: Sql): Fragment {
  return sql`
    id, pentest_id, (select code from tracker_pentests p where p.id = f.pentest_id) as pentest_code,
    ref, title, severity, status, affected_asset, locations, cvss_vector, cvss_score, cwe, description, impact,
    reproduction, remediation, "references", tags, source, created_by, assignee, retest_of, retest_result,
    created_at, updated_at`;
}

/** The end of a query for these findings in this order. Sorting ids first spares moving long texts around. */
export function fromIds(sql: Sql, rows: { id: number }[]): Fragment {
  return sql`
    from unnest(${rows.map(({ id }) => id)}::bigint[]) with ordinality as wanted (id, place)
    join tracker_findings f using (id) order by place`;
}

/** Names one of the assets, by its value or by an alias, within the asset's own engagement. */
function namesAsset(sql: Sql, assetIds: Fragment): Fragment {
  return sql`f.id in (
    select named.id from tracker_findings named join (
      select pentest_id, value from tracker_assets where id in (${assetIds})
      union all select pentest_id, value from tracker_aliases where asset_id in (${assetIds})
    ) spelling on named.pentest_id = spelling.pentest_id and spelling.value = any(named.asset_values))`;
}

function namesValue(sql: Sql, pentests: Fragment, typed: string[]): Fragment {
  const values = [...typed, ...typed.map(canonicalOrTyped)];
  const matching = sql`pentest_id in ${pentests} and value = any(${values}::text[])`;
  const assetIds = sql`
    select id from tracker_assets where ${matching} union all select asset_id from tracker_aliases where ${matching}`;
  return sql`(asset_values && ${values}::text[] or ${namesAsset(sql, assetIds)})`;
}

function isAnyOf(sql: Sql, column: Fragment, values: string[]): Fragment {
  return sql`lower(${column}) in (select lower(unnest(${values}::text[])))`;
}

function hasTag(sql: Sql, typed: string[]): Fragment {
  const tags = [...typed, ...typed.map((tag) => canonicalTag(tag, canonicalOrTyped))];
  return sql`string_to_array(lower(tags), ',') && array(select lower(unnest(${tags}::text[])))`;
}

function mentions(sql: Sql, q: string): Fragment {
  const beyondSearchText = [sql`cwe`, sql`"references"`, sql`array_to_string(locations, ' ')`];
  return sql`(${searchTextHas(sql, q)} or ${contains(sql, q, beyondSearchText)})`;
}

export function findingConditions(sql: Sql, caller: Caller, filters: FindingFilters): Fragment[] {
  const { pentest_id, q, severity, status, asset, asset_id, tag, ref, source, assignee, created_by } =
    filters;
  const pentests = pentest_id ? sql`(${pentest_id})` : visiblePentests(sql, caller);
  return [
    sql`pentest_id in ${pentests}`,
    q && mentions(sql, q),
    severity && sql`severity = any(${severity}::text[])`,
    status && sql`status = any(${status}::text[])`,
    filters.retest_result && sql`retest_result = any(${filters.retest_result}::text[])`,
    asset && namesValue(sql, pentests, asset),
    asset_id && namesAsset(sql, sql`${asset_id}`),
    tag && hasTag(sql, tag),
    ref && isAnyOf(sql, sql`ref`, ref),
    source && isAnyOf(sql, sql`source`, source),
    assignee && isAnyOf(sql, sql`assignee`, assignee),
    created_by && isAnyOf(sql, sql`created_by`, created_by),
  ].filter((condition) => typeof condition === 'object');
}

export function findingOrder(sql: Sql, { sort }: FindingFilters): Fragment {
  const score = sql`coalesce(cvss_score, -1)`;
  // These two are mostly read in reverse, where `-id` puts the older of two equals first.
  return orderBy(sql, sort, {
    severity: [sql`array_position(${[...severities]}::text[], severity)`, score, sql`-id`],
    cvss_score: [score, sql`-id`],
    ref: [sql`pentest_id`, sql`id`],
    title: [sql`lower(title)`, sql`id`],
    status: [sql`status`, sql`id`],
    affected_asset: [sql`affected_asset`, sql`id`],
    created_at: [sql`id`],
    updated_at: [sql`updated_at`, sql`id`],
    id: [sql`id`],
  });
}
