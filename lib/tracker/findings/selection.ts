import type { Fragment, Sql } from '../../platform/db.ts';
import { filterConditions } from '../fields/filter.ts';
import type { Caller } from '../operations/caller.ts';
import { isAmong, orderBy } from '../operations/lists.ts';
import { pentestsOf } from '../operations/visibility.ts';
import { canonicalOrTyped, canonicalTag } from './links.ts';
import { findingsOfAsset, findingsOfValues } from './naming.ts';
import type { FindingFilters } from './schemas.ts';
import { findingsMentioning } from './searched-text.ts';
import { severities } from './severity.ts';

// Every fragment here reads `tracker_findings f`.

/** The end of a query for these findings in this order. Ids are sorted first, so that no sort carries long texts. */
export function fromIds(sql: Sql, rows: { id: number }[]): Fragment {
  return sql`
    from unnest(${rows.map(({ id }) => id)}::bigint[]) with ordinality as wanted (id, place)
    join tracker_findings f using (id) order by place`;
}

/** The bytes of a finding's texts, without its custom fields. A column's length is known without reading it. */
export function textBytes(sql: Sql): Fragment {
  const columns = ['description', 'impact', 'reproduction', 'remediation', 'references'];
  return sql`+`.join(columns.map((column) => sql`coalesce(octet_length(${sql(column)}), 0)`));
}

function isAnyOf(sql: Sql, column: Fragment, values: string[]): Fragment {
  return sql`lower(${column}) in (select lower(unnest(${values}::text[])))`;
}

function hasTag(sql: Sql, typed: string[]): Fragment {
  const tags = [...typed, ...typed.map((tag) => canonicalTag(tag, canonicalOrTyped))];
  return sql`string_to_array(lower(tags), ',') && array(select lower(unnest(${tags}::text[])))`;
}

export async function findingConditions(
  sql: Sql,
  caller: Caller,
  filters: FindingFilters,
  deleted = false,
): Promise<Fragment[]> {
  const { pentest_id, q, severity, status, asset, asset_id, tag, ref, source, assignee, created_by } =
    filters;
  const pentests = pentestsOf(sql, caller, pentest_id);
  const hasId = (ids: number[]): Fragment => isAmong(sql, sql`f.id`, ids);
  return [
    sql`pentest_id = any(array${pentests}) and (deleted_at is not null) = ${deleted}`,
    filters.id && hasId(filters.id),
    filters.review && sql`review = any(${filters.review}::text[])`,
    q && hasId(await findingsMentioning(sql, pentests, q, deleted)),
    severity && sql`severity = any(${severity}::text[])`,
    status && sql`status = any(${status}::text[])`,
    filters.retest_result && sql`retest_result = any(${filters.retest_result}::text[])`,
    asset && hasId(await findingsOfValues(sql, pentests, asset)),
    asset_id && hasId(await findingsOfAsset(sql, asset_id)),
    tag && hasTag(sql, tag),
    ref && isAnyOf(sql, sql`ref`, ref),
    source && isAnyOf(sql, sql`source`, source),
    assignee && isAnyOf(sql, sql`assignee`, assignee),
    created_by && isAnyOf(sql, sql`created_by`, created_by),
    ...(filters.field ? await filterConditions(sql, caller.org.id, 'finding', filters.field) : []),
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
