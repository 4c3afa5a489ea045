import { plannerFence, readByIndexes } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { filterConditions } from '../fields/filter.ts';
import { pairedHosts } from '../hosts/paired-hosts.ts';
import { containsAnySpelling, searchTextHas } from '../hosts/text-search.ts';
import type { Caller } from '../operations/caller.ts';
import { orderBy } from '../operations/lists.ts';
import { visiblePentests } from '../operations/visibility.ts';
import { cvssVersionColumn } from './cvss/version-column.ts';
import { canonicalOrTyped, canonicalTag } from './links.ts';
import { locationsOf, placesOnHost, waitingReason } from './place-conditions.ts';
import type { FindingFilters } from './schemas.ts';
import { attachedTextWith, otherFields } from './searched-text.ts';
import { severities } from './severity.ts';

// Every fragment here reads `tracker_findings f`.

export function findingColumns(sql: Sql): Fragment {
  return sql`
    id, pentest_id, (select code from tracker_pentests p where p.id = f.pentest_id) as pentest_code,
    ref, title, severity, status, affected_asset, ${locationsOf(sql)} as locations, cvss_vector, cvss_score, cwe,
    ${cvssVersionColumn(sql)},
    description, impact, reproduction, remediation, "references", fields, tags, source, created_by, created_by_key,
    coalesce(updated_by, created_by) as updated_by,
    case when updated_by is null then created_by_key else updated_by_key end as updated_by_key,
    assignee, review, approved_by, retest_of, retest_result,
    (select count(*) from tracker_occurrences o where finding_id = f.id and ${waitingReason(sql)} is not null) as waiting,
    (select count(*) from tracker_proposals p where finding_id = f.id and p.status = 'pending') as proposals,
    created_at, updated_at, deleted_at, merged_into`;
}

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

/** A subquery of the ids of the findings that name a value: as the affected asset, in a tag, as a location or its host. */
export function findingsNaming(sql: Sql, spellings: Fragment): Fragment {
  return sql`(
    select named.id from ${spellings} spelling, lateral (
      select id from (
        select id, pentest_id, asset_values, deleted_at from tracker_findings
        where graph_targets @> array[spelling.value collate "C"] ${plannerFence(sql)}) t
      where pentest_id = spelling.pentest_id and spelling.value collate "default" = any(asset_values) and deleted_at is null
      union all
      select f.id ${placesOnHost(sql, sql`spelling.pentest_id`, sql`spelling.value`)}
        and (o.host = spelling.value collate "C" or o.location collate "C" = spelling.value)) named)`;
}

/**
 * The finding names one of the given `(pentest_id, value)`. An asset's aliases match too, and so do a
 * host name and the address that a report paired it with.
 */
function namesAnyOf(sql: Sql, given: Fragment): Fragment {
  const own = sql`
    select pentest_id, value from ${given} given
    union
    select pentest_id, spelling.value from ${given} given, lateral (
      select id from tracker_assets a where a.pentest_id = given.pentest_id and a.value = given.value
      union all select asset_id from tracker_aliases l where l.pentest_id = given.pentest_id and l.value = given.value
      ${plannerFence(sql)}) asset, lateral (
      select value from tracker_assets where id = asset.id
      union all select value from tracker_aliases where asset_id = asset.id ${plannerFence(sql)}) spelling`;
  return sql`f.id in ${findingsNaming(
    sql,
    sql`(
      select own.pentest_id, spelling.value from (${own}) own, lateral (
        select own.value union select host from ${pairedHosts(sql, sql`own.pentest_id`, sql`own.value`)} paired) spelling)`,
  )}`;
}

function namesValue(sql: Sql, pentests: Fragment, typed: string[]): Fragment {
  const values = [...new Set([...typed, ...typed.map(canonicalOrTyped)])];
  return namesAnyOf(
    sql,
    sql`(
      select p.id as pentest_id, value collate "C" as value from tracker_pentests p, unnest(${values}::text[]) as value
      where p.id in ${pentests})`,
  );
}

function isAnyOf(sql: Sql, column: Fragment, values: string[]): Fragment {
  return sql`lower(${column}) in (select lower(unnest(${values}::text[])))`;
}

function hasTag(sql: Sql, typed: string[]): Fragment {
  const tags = [...typed, ...typed.map((tag) => canonicalTag(tag, canonicalOrTyped))];
  return sql`string_to_array(lower(tags), ',') && array(select lower(unnest(${tags}::text[])))`;
}

/** The finding holds the text anywhere, or is listed under the asset that the text names. Use `readByIndexes`. */
export function mentions(sql: Sql, pentests: Fragment, q: string): Fragment {
  return sql`(${searchTextHas(sql, q)} or ${containsAnySpelling(sql, q, otherFields(sql))} or ${namesValue(sql, pentests, [q])}
    or exists ${attachedTextWith(sql, q)})`;
}

export async function findingConditions(
  sql: Sql,
  caller: Caller,
  filters: FindingFilters,
  deleted = false,
): Promise<Fragment[]> {
  const { pentest_id, q, severity, status, asset, asset_id, tag, ref, source, assignee, created_by } =
    filters;
  const pentests = pentest_id ? sql`(${pentest_id})` : visiblePentests(sql, caller);
  const mentioning =
    q &&
    (await readByIndexes(
      sql,
      sql<
        { id: number }[]
      >`select id from tracker_findings f where pentest_id in ${pentests} and ${mentions(sql, pentests, q)}`,
    ));
  return [
    sql`pentest_id in ${pentests} and (deleted_at is not null) = ${deleted}`,
    filters.id && sql`f.id = any(${filters.id}::bigint[])`,
    filters.review && sql`review = any(${filters.review}::text[])`,
    mentioning && sql`f.id = any(${mentioning.map(({ id }) => id)}::bigint[])`,
    severity && sql`severity = any(${severity}::text[])`,
    status && sql`status = any(${status}::text[])`,
    filters.retest_result && sql`retest_result = any(${filters.retest_result}::text[])`,
    asset && namesValue(sql, pentests, asset),
    asset_id && namesAnyOf(sql, sql`(select pentest_id, value from tracker_assets where id = ${asset_id})`),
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
