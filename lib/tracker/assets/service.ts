import type { Fragment, Sql } from '../../platform/db.ts';
import { contains, orderBy, type Page, selectPage } from '../operations/lists.ts';
import { found } from '../operations/resources.ts';
import type { Asset, AssetQuery } from './schemas.ts';

function assetColumns(sql: Sql): Fragment {
  return sql`id, pentest_id, kind, value, reachability, scope, effective_scope, notes, created_at`;
}

export async function getAsset(sql: Sql, id: number): Promise<Asset> {
  return found(
    await sql<Asset[]>`select ${assetColumns(sql)} from tracker_assets where id = ${id}`,
    'asset',
    id,
  );
}

export function listAssets(sql: Sql, pentestId: number, query: AssetQuery): Promise<Page<Asset>> {
  const { q, kind, reachability, scope, effective_scope, sort } = query;
  return selectPage(sql, query, {
    columns: assetColumns(sql),
    from: sql`tracker_assets`,
    where: [
      sql`pentest_id = ${pentestId}`,
      q && contains(sql, q, [sql`value`, sql`notes`]),
      kind && sql`kind = any(${kind}::text[])`,
      reachability && sql`reachability = any(${reachability}::text[])`,
      scope && sql`scope = any(${scope}::text[])`,
      effective_scope && sql`effective_scope = any(${effective_scope}::text[])`,
    ],
    order: orderBy(sql, sort, {
      value: [sql`address`, sql`value`],
      kind: [sql`kind`, sql`address`, sql`value`],
      created_at: [sql`id`],
      id: [sql`id`],
    }),
  });
}
