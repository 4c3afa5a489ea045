import type { Sql } from '../../../platform/db.ts';
import { type RangeRow, rangeColumns, toRanges } from '../../marking/range-rows.ts';
import { MAX_ROWS } from '../limits.ts';
import { type Listed, listed } from './listed.ts';

const KINDS = ['range', 'domain', 'ip', 'url', 'api', 'mobile'] as const;

export interface Target {
  kind: (typeof KINDS)[number];
  value: string;
  /** Of a range. */
  label: string | null;
}

/** What people marked, without the hosts that only inherit a marking. Notes are internal and are left out. */
export async function readTargets(
  sql: Sql,
  pentestId: number,
  scope: 'in_scope' | 'out_of_scope',
): Promise<Listed<Target>> {
  const marked = sql`where pentest_id = ${pentestId} and scope = ${scope}`;
  // An exclusion can overrule a marking, and the client must not read that as in scope.
  const ranges = await toRanges(
    sql,
    await sql<RangeRow[]>`select ${rangeColumns(sql)} from tracker_ip_ranges ${marked}`,
  );
  const overruled = ranges.filter((range) => range.effective_scope !== scope).map(({ id }) => id);
  return listed<Target>(
    await sql<(Target & { total: number })[]>`
      select kind, value, label, count(*) over () as total from (
        select 'range' as kind, cidr collate "C" as value, label, first_address as address from tracker_ip_ranges ${marked}
          and id <> all(${overruled}::bigint[])
        union all select kind, value, null, address from tracker_assets ${marked} and effective_scope = scope) markings
      order by array_position(${[...KINDS]}::text[], kind), address, value limit ${MAX_ROWS}`,
  );
}
