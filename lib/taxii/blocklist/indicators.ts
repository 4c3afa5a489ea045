import type { Fragment, Sql } from '../../platform/db.ts';
import { objectListing } from '../v2/listings.ts';
import { mightMatch } from '../v2/match/matching-page.ts';
import { type BlocklistQuery, batchesOf, ROW_END } from './batches.ts';
import type { BlocklistKind } from './kinds.ts';

/** Neither a value nor JSON can hold it. */
const VALUE_END = '\x1f';

export interface Indicator {
  /** Those of the wanted kind. */
  values: string[];
  object: Record<string, unknown>;
}

function valuesItem(sql: Sql): Fragment {
  return sql`textsend(array_to_string(o.blockable, ${VALUE_END}::text) || ${VALUE_END}::text)`;
}

function valuesIn(items: string, kind: BlocklistKind): string[] {
  const prefix = `${kind} `;
  const values: string[] = [];
  // No value holds a space, so the prefix is found only where one begins.
  for (let at = items.indexOf(prefix); at >= 0; ) {
    const end = items.indexOf(VALUE_END, at);
    values.push(items.slice(at + prefix.length, end));
    at = items.indexOf(prefix, end);
  }
  return values;
}

/** The indicators that are in force, may be seen and match, in batches and in the order of their arrival. */
export async function* indicatorsOf(sql: Sql, query: BlocklistQuery): AsyncGenerator<Indicator[]> {
  const { kind, conditions } = query;
  const item = sql`
    case when array_to_string(o.blockable, '/') like ${`%${kind} %`} and ${mightMatch(sql, conditions)}
      then ${valuesItem(sql)} || ${objectListing.item(sql)} end`;
  for await (const items of batchesOf(sql, query, item)) {
    const indicators = items.split(ROW_END).map((row): Indicator => {
      const json = row.lastIndexOf(VALUE_END) + 1;
      return { values: valuesIn(row.slice(0, json), kind), object: JSON.parse(row.slice(json)) };
    });
    yield indicators.filter(({ object }) => conditions.every((condition) => condition.holdsFor(object)));
  }
}

/** The values of the same indicators. Their JSON is read only if a filter needs it. */
export async function* valuesOf(sql: Sql, query: BlocklistQuery): AsyncGenerator<string[]> {
  if (query.conditions.length > 0) {
    for await (const indicators of indicatorsOf(sql, query)) yield indicators.flatMap(({ values }) => values);
  } else {
    for await (const items of batchesOf(sql, query, valuesItem(sql))) yield valuesIn(items, query.kind);
  }
}
