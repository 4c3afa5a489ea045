import { hiddenFromPlanner, plannerFence } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';

/**
 * A `from` item `o`: the rows of any collection that have one of these keys, each once. The keys are tried
 * one by one, because the cost of `&&` grows with the square of their number.
 */
export function holdersOf(sql: Sql, keys: readonly number[]): Fragment {
  return sql`(
    select o.* from (
      select distinct holder.pk from unnest(${`{${keys}}`}::text::int[]) wanted (key), lateral (
        select pk from opentaxii_stixobject where value_keys @> array[wanted.key] ${plannerFence(sql)}) holder
    ) held, lateral (select * from opentaxii_stixobject where pk = held.pk ${plannerFence(sql)}) o
    ${plannerFence(sql)}) o`;
}

/** A condition on the row `o`: at this instant it is within its dates, and it is not revoked. */
export function inForce(sql: Sql, now: string): Fragment {
  // Otherwise the text is read again for each row.
  const instant = (): Fragment => hiddenFromPlanner(sql, sql`${now}::text::timestamp`);
  return sql`(o.valid_from > ${instant()} or o.valid_until <= ${instant()}) is not true`;
}
