import { z } from 'zod';
import { hiddenFromPlanner } from '../../db/planner.ts';
import { integer, text, word } from '../../formats/input/fields.ts';
import type { Fragment, Sql } from '../../platform/db.ts';

const DEFAULT_PAGE_SIZE = 50;
const MAX_PAGE_SIZE = 500;
const FAR_OFFSET = 100;

/** The parameters of every list. Extend it with the list's filters. */
export const listQuery = z.strictObject({
  page: integer(1, 1_000_000_000).default(1),
  page_size: integer(1, Number.MAX_SAFE_INTEGER)
    .transform((size) => Math.min(size, MAX_PAGE_SIZE))
    .default(DEFAULT_PAGE_SIZE),
});

export const searchText = text(500).trim().optional();

export interface Page<Item> {
  items: Item[];
  total: number;
  page: number;
  page_size: number;
}

export function pageOf<Item extends z.ZodType>(item: Item): z.ZodType<Page<z.output<Item>>> {
  return z.object({ items: z.array(item), total: z.int(), page: z.int(), page_size: z.int() });
}

/** A filter that takes several values, separated by commas. */
export function commaList<Item extends z.ZodType>(
  item: Item,
): z.ZodOptional<z.ZodType<z.output<Item>[], string>> {
  const split = (value: unknown): unknown =>
    String(value)
      .split(',')
      .map((part) => part.trim())
      .filter(Boolean);
  return (
    z.preprocess(split, z.array(item).min(1).max(100)) as z.ZodType<z.output<Item>[], string>
  ).optional();
}

export type Sort<Key extends string> = Key | `-${Key}`;

/** The `sort` parameter: a key, with `-` before it for the reverse. */
export function sortBy<const Key extends string>(
  keys: readonly Key[],
  standard: NoInfer<Sort<Key>>,
): z.ZodDefault<z.ZodType<Sort<Key>, Sort<Key>>> {
  return word(keys.flatMap((key): Sort<Key>[] => [key, `-${key}`])).default(standard as never);
}

/** The order for a `sort`. Each key's expressions must end in something unique, to keep pages stable. */
export function orderBy<Key extends string>(
  sql: Sql,
  sort: Sort<NoInfer<Key>>,
  keys: Record<Key, Fragment[]>,
): Fragment {
  const direction = sort.startsWith('-') ? sql`desc` : sql`asc`;
  return sql`,`.join(
    keys[sort.replace(/^-/, '') as Key].map((expression) => sql`${expression} ${direction}`),
  );
}

/** For `like`, where `%` and `_` would be wildcards. */
export function likeLiteral(text: string): string {
  return text.replace(/[\\%_]/g, '\\$&');
}

/** Whether a column holds the text, in any letter case. */
export function contains(sql: Sql, needle: string, columns: Fragment[]): Fragment {
  return sql`(${sql`or`.join(columns.map((column) => sql`${column} ilike ${`%${likeLiteral(needle)}%`}`))})`;
}

export interface PageQuery {
  columns: Fragment;
  from: Fragment;
  /** Joined with AND. Leave a filter out with `filter && sql...`. */
  where: (Fragment | undefined | false | '' | 0)[];
  order: Fragment;
}

export async function selectPage<Item extends object>(
  sql: Sql,
  { page, page_size }: z.output<typeof listQuery>,
  { columns, from, where, order }: PageQuery,
): Promise<Page<Item>> {
  const rows = sql`from ${from} where ${sql`and`.join(where.filter((condition) => typeof condition === 'object'))}`;
  const skipped = (page - 1) * page_size;
  // Without statistics, the planner assumes that a large offset is past the last row, and sorts all rows.
  const offset = skipped > FAR_OFFSET ? hiddenFromPlanner(sql, sql`${skipped}::bigint`) : sql`${skipped}`;
  const [items, [{ total }]] = await Promise.all([
    sql<Item[]>`select ${columns} ${rows} order by ${order} limit ${page_size} offset ${offset}`,
    sql<[{ total: number }]>`select count(*) as total ${rows}`,
  ]);
  return { items, total, page, page_size };
}
