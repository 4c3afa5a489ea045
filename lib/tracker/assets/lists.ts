import { usingAddressIndex } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { containsAnySpelling, searchTextHas } from '../hosts/text-search.ts';
import type { Caller } from '../operations/caller.ts';
import { orderBy, type Page, selectTablePage, type TableQuery } from '../operations/lists.ts';
import { visiblePentests } from '../operations/visibility.ts';
import { flagKeptOut } from '../scope/kept-out.ts';
import { possibleValues } from '../values/asset-value.ts';
import { readSearchTerm } from '../values/search-term.ts';
import type { Asset, AssetQuery, ListedAsset, OrgAsset, OrgAssetQuery } from './schemas.ts';
import { isAbove } from './searched.ts';
import { assetColumns } from './service.ts';

/** The `engagementFields` of a row that has a `pentest_id`. */
export function engagementColumns(sql: Sql): Fragment {
  return sql`
    (select p.code from tracker_pentests p where p.id = pentest_id) as pentest_code,
    (select p.name from tracker_pentests p where p.id = pentest_id) as pentest_name`;
}

/** The condition for an organization-wide list. */
export function inVisiblePentests(sql: Sql, caller: Caller, only: number | undefined): Fragment {
  // An id in the query has passed the access check.
  return only ? sql`pentest_id = ${only}` : sql`pentest_id = any(array${visiblePentests(sql, caller)})`;
}

function selection(sql: Sql, within: Fragment, query: AssetQuery): Omit<TableQuery, 'columns'> {
  const { q, value, kind, reachability, scope, effective_scope, sort } = query;
  const hasAlias = (matches: Fragment): Fragment =>
    sql`id in (select asset_id from tracker_aliases where ${within} and ${matches})`;
  function matches(text: string): Fragment {
    const isHost = isAbove(sql, readSearchTerm(text));
    const inAlias = hasAlias(sql`(${containsAnySpelling(sql, text, [sql`value`])} or ${isHost})`);
    return sql`(${searchTextHas(sql, text)} or ${isHost} or ${inAlias})`;
  }
  const hasValue = value && sql`value = any(${possibleValues(value)}::text[])`;
  const byValue = [sql`address`, sql`value`, sql`pentest_id`];
  return {
    table: 'tracker_assets',
    where: [
      within,
      q && matches(q),
      hasValue && sql`(${hasValue} or ${hasAlias(hasValue)})`,
      kind && sql`kind = any(${kind}::text[])`,
      reachability && sql`reachability = any(${reachability}::text[])`,
      scope && sql`scope = any(${scope}::text[])`,
      effective_scope && sql`effective_scope = any(${effective_scope}::text[])`,
    ],
    order: orderBy(sql, sort, {
      value: byValue,
      kind: [sql`kind`, ...byValue],
      created_at: [sql`id`],
      id: [sql`id`],
    }),
  };
}

export async function listAssets(sql: Sql, pentestId: number, query: AssetQuery): Promise<Page<ListedAsset>> {
  const page = await selectTablePage<Asset>(sql, query, {
    columns: assetColumns(sql),
    ...selection(sql, sql`pentest_id = ${pentestId} and ${usingAddressIndex(sql)}`, query),
  });
  return { ...page, items: await flagKeptOut(sql, pentestId, page.items) };
}

export function listOrgAssets(sql: Sql, caller: Caller, query: OrgAssetQuery): Promise<Page<OrgAsset>> {
  return selectTablePage(sql, query, {
    columns: sql`${assetColumns(sql)}, ${engagementColumns(sql)}`,
    ...selection(sql, inVisiblePentests(sql, caller, query.pentest_id), query),
  });
}
