import { labelOf } from '../../../formats/text/words.ts';
import type { Sql } from '../../../platform/db.ts';
import { type RangeRow, rangeColumns, toRanges } from '../../marking/range-rows.ts';
import type { Pentest } from '../../operations/pentest.ts';
import type { ReportBlock } from '../document.ts';
import { MAX_ROWS } from '../limits.ts';
import { markdownBlocks } from '../markdown-blocks.ts';
import { headed, knownFacts, table } from '../wording.ts';

const KINDS: Record<string, string> = {
  range: 'Address range',
  domain: 'Domain',
  ip: 'IP address',
  url: 'Web application',
  api: 'API',
  mobile: 'Mobile app',
};

/** What people marked, without the hosts that only inherit a marking. Notes are internal and are left out. */
async function markings(sql: Sql, pentestId: number, scope: string): Promise<ReportBlock[]> {
  const marked = sql`where pentest_id = ${pentestId} and scope = ${scope}`;
  // An exclusion can overrule a marking, and the client must not read that as in scope.
  const ranges = await toRanges(
    sql,
    await sql<RangeRow[]>`select ${rangeColumns(sql)} from tracker_ip_ranges ${marked}`,
  );
  const overruled = ranges.filter((range) => range.effective_scope !== scope).map(({ id }) => id);
  const rows = await sql<{ kind: string; value: string; label: string | null; total: number }[]>`
    select kind, value, label, count(*) over () as total from (
      select 'range' as kind, cidr collate "C" as value, label, first_address as address from tracker_ip_ranges ${marked}
        and id <> all(${overruled}::bigint[])
      union all select kind, value, null, address from tracker_assets ${marked} and effective_scope = scope) markings
    order by array_position(${Object.keys(KINDS)}::text[], kind), address, value limit ${MAX_ROWS}`;
  return table(
    [
      { title: 'Target', width: 52, monospace: true },
      { title: 'Description', width: 48 },
    ],
    rows.map(({ kind, value, label }) => [value, label || (KINDS[kind] ?? kind)]),
    rows[0]?.total,
  );
}

function limitsOf({ scan_windows, time_zone, excluded_ports }: Pentest): ReportBlock[] {
  const windows = scan_windows.map(
    ({ days, from, to }) =>
      `${new Set(days).size === 7 ? 'Every day' : days.map(labelOf).join(', ')}, ${from} to ${to}`,
  );
  const facts = knownFacts([
    ['Scanning hours', windows.length > 0 ? `${windows.join('; ')} (${time_zone})` : null],
    ['Excluded ports', excluded_ports.join(', ')],
  ]);
  return facts.length > 0 ? [{ type: 'facts', facts }] : [];
}

export async function scopeSection(sql: Sql, pentest: Pentest): Promise<ReportBlock[]> {
  return [
    ...markdownBlocks(pentest.description, 2),
    ...headed('In scope', await markings(sql, pentest.id, 'in_scope')),
    ...headed('Out of scope', await markings(sql, pentest.id, 'out_of_scope')),
    ...headed('Limits on testing', limitsOf(pentest)),
  ];
}
