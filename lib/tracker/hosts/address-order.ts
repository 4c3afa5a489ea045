import { inSteps } from '../../db/long-reads.ts';
import { plannerFence, readByIndexes, usingAddressIndex } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';

const ROWS_AT_ONCE = 8000;

/** The columns of each table's index by address, after that one, with their types. */
const keysByTable = {
  tracker_assets: { value: 'text' },
  tracker_ports: { host: 'text', port: 'integer', protocol: 'text' },
};

type Position = Record<string, string | number>;

/**
 * Goes through the assets or ports of some engagements side by side: addresses in order, and then names. `work`
 * is given a function for the subquery of one engagement's rows in the next stretch, and gives false to stop.
 */
export async function inAddressOrder(
  sql: Sql,
  table: keyof typeof keysByTable,
  pentestIds: number[],
  work: (rowsOf: (pentestId: number) => Fragment) => Promise<unknown>,
): Promise<void> {
  const order = sql(['address', ...Object.keys(keysByTable[table])]);
  const rowsWhere = (pentestId: number, condition: Fragment): Fragment => sql`
    from ${sql(table)} where pentest_id = ${pentestId} and ${usingAddressIndex(sql)} and ${condition} order by ${order}`;
  // Apart, because a comparison with a null address holds for no row.
  const parts = [
    { among: sql`address is not null`, key: { address: 'inet', ...keysByTable[table] } },
    { among: sql`address is null`, key: keysByTable[table] },
  ];
  let goesOn = true;
  for (const { among, key } of parts) {
    const columns = sql`(${sql`,`.join(Object.keys(key).map((name) => sql`${sql(name)}`))})`;
    const valuesAt = (position: Position): Fragment =>
      sql`(${sql`,`.join(Object.entries(key).map(([name, type]) => sql`${String(position[name])}::text::${sql.unsafe(type)}`))})`;
    let rest = among;
    await inSteps(sql, ROWS_AT_ONCE, async (size) => {
      const ends = pentestIds.map(
        (id) => sql`(select ${order} ${rowsWhere(id, rest)} offset ${size - 1} limit 1)`,
      );
      const [end] = await readByIndexes(
        sql,
        sql<Position[]>`select * from (${sql`union all`.join(ends)}) ends order by ${order} limit 1`,
      );
      const stretch = end ? sql`${rest} and ${columns} <= ${valuesAt(end)}` : rest;
      goesOn = (await work((id) => sql`(select * ${rowsWhere(id, stretch)} ${plannerFence(sql)})`)) !== false;
      if (end) rest = sql`${among} and ${columns} > ${valuesAt(end)}`;
      return goesOn && end !== undefined;
    });
    if (!goesOn) return;
  }
}
