import type { Sql } from '../../platform/db.ts';
import type { AssetKind } from '../values/asset-value.ts';
import { checkStatuses } from '../vocabularies.ts';
import type { CheckCounts, CheckStatus, Coverage, CoverageQuery } from './schemas.ts';

type StatusCounts = Record<CheckStatus, number>;

interface CoverageRow extends StatusCounts {
  assets_total: number;
  assets: (StatusCounts & { asset_id: number; kind: AssetKind; value: string })[];
}

/** To one decimal, and never rounded up to 100 while work remains. */
function percentOf(done: number, total: number): number {
  if (total === 0) return 0;
  return done === total ? 100 : Math.min(99.9, Math.round((1000 * done) / total) / 10);
}

function tally(by_status: StatusCounts): CheckCounts {
  const done = by_status.passed + by_status.failed + by_status.not_applicable;
  const total = done + by_status.todo + by_status.in_progress;
  return { total, done, percent: percentOf(done, total), by_status };
}

/** One statement, so that the totals and the assets agree while others are working. */
export async function getCoverage(
  sql: Sql,
  pentestId: number,
  { page, page_size }: CoverageQuery,
): Promise<Coverage> {
  const counts = checkStatuses.map(
    (status) => sql`count(*) filter (where status = ${status}) as ${sql(status)}`,
  );
  const sums = checkStatuses.map((status) => sql`coalesce(sum(${sql(status)}), 0)::bigint as ${sql(status)}`);
  const [{ assets, assets_total, ...overall }] = await sql<[CoverageRow]>`
    with opened as (
      select asset_id, ${sql`,`.join(counts)} from tracker_checks where pentest_id = ${pentestId} group by asset_id
    ), shown as (
      select paged.*, kind, value
      from (select * from opened order by asset_id limit ${page_size} offset ${(page - 1) * page_size}) paged
      join tracker_assets on id = asset_id
    )
    select ${sql`,`.join(sums)}, count(*) as assets_total,
      (select coalesce(json_agg(shown order by asset_id), '[]') from shown) as assets
    from opened`;
  return {
    ...tally(overall),
    assets: assets.map(({ asset_id, kind, value, ...own }) => ({ asset_id, kind, value, ...tally(own) })),
    assets_total,
  };
}
