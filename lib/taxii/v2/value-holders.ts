import { hiddenFromPlanner, plannerFence, preferIndexOrder } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { ObjectFilter } from './parameters.ts';

/** Each page of a search by values sorts all their holders, so it is only for this many. */
const MAX_SORTED_HOLDERS = 10_000;
const BATCH_KEYS = 1000;
const BATCH_ROWS = 2000;

/** The keys are tried one by one, because the cost of `&&` grows with the square of their number. */
function eachHolder(sql: Sql, keys: readonly number[]): Fragment {
  return sql`
    unnest(${`{${keys}}`}::text::int[]) wanted (key), lateral (
      select pk, collection_id from opentaxii_stixobject where value_keys @> array[wanted.key] ${plannerFence(sql)}) holder`;
}

function rowsWith(sql: Sql, primaryKeys: Fragment): Fragment {
  return sql`(
    select o.* from (${primaryKeys}) held,
      lateral (select * from opentaxii_stixobject where pk = held.pk ${plannerFence(sql)}) o
    ${plannerFence(sql)}) o`;
}

/** A `from` item `o`: the rows of any collection that have one of these keys, each once. */
export function holdersOf(sql: Sql, keys: readonly number[]): Fragment {
  return rowsWith(sql, sql`select distinct holder.pk from ${eachHolder(sql, keys)}`);
}

/** The same rows by collection, as `from` items `o` that are each quick to judge. */
export async function holderBatches(
  sql: Sql,
  collectionIds: string[],
  keys: readonly number[],
): Promise<Map<string, Fragment[]>> {
  const held = new Map<string, Set<string>>();
  for (let at = 0; at < keys.length; at += BATCH_KEYS) {
    const [, rows] = await sql.batch([
      preferIndexOrder(sql),
      sql<{ id: string; pks: string }[]>`
        select collection_id as id, string_agg(pk::text, ',') as pks from ${eachHolder(sql, keys.slice(at, at + BATCH_KEYS))}
        where collection_id = any(${collectionIds}::uuid[]) group by collection_id`,
    ]);
    for (const { id, pks } of rows) {
      const all = held.get(id) ?? new Set();
      for (const pk of pks.split(',')) all.add(pk);
      held.set(id, all);
    }
  }
  const inBatches = (pks: string[]): Fragment[] =>
    Array.from({ length: Math.ceil(pks.length / BATCH_ROWS) }, (_, at) => {
      const batch = pks.slice(at * BATCH_ROWS, (at + 1) * BATCH_ROWS);
      return rowsWith(sql, sql`select unnest(${`{${batch}}`}::text::uuid[]) as pk`);
    });
  return new Map([...held].map(([id, pks]) => [id, inBatches([...pks])]));
}

export async function areCommon(sql: Sql, keys: readonly number[]): Promise<boolean> {
  const [, beyond] = await sql.batch([
    preferIndexOrder(sql),
    sql`select true from ${eachHolder(sql, keys)} offset ${MAX_SORTED_HOLDERS} limit 1`,
  ]);
  return beyond.length > 0;
}

/** A condition on the row `o`, for when the index of values is not used: it has one of the keys. */
export function mayHold(sql: Sql, { valueKeys, isCommon }: ObjectFilter): Fragment {
  return isCommon ? sql`o.value_keys && ${`{${valueKeys}}`}::text::int[]` : sql`true`;
}

/** A condition on the row `o`: at this instant it is within its dates, and it is not revoked. */
export function inForce(sql: Sql, now: string): Fragment {
  // Otherwise the text is read again for each row.
  const instant = (): Fragment => hiddenFromPlanner(sql, sql`${now}::text::timestamp`);
  return sql`(o.valid_from > ${instant()} or o.valid_until <= ${instant()}) is not true`;
}
