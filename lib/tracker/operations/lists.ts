import { z } from 'zod';
import { rowsWithIds } from '../../db/long-reads.ts';
import { hiddenFromPlanner, readByIndexes } from '../../db/planner.ts';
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

type Paging = z.output<typeof listQuery>;

export function allOf(sql: Sql, conditions: PageQuery['where']): Fragment {
  return sql`and`.join([sql`true`, ...conditions.filter((condition) => typeof condition === 'object')]);
}

/** Whether a column holds one of many ids. The list's size is hidden and it is no join, so it is always hashed. */
export function isAmong(sql: Sql, column: Fragment, ids: number[]): Fragment {
  return sql`(${column} in (select unnest(${hiddenFromPlanner(sql, sql`${ids}::bigint[]`)}))) is true`;
}

/** The items of a whole list that lie on the page. */
export function pageFromList<Item>(list: Item[], { page, page_size }: Paging): Page<Item> {
  return { items: list.slice((page - 1) * page_size, page * page_size), total: list.length, page, page_size };
}

async function readPage<Item extends object>(
  sql: Sql,
  { page, page_size }: Paging,
  { from, where, order }: Omit<PageQuery, 'columns'>,
  select: (onPage: Fragment) => Fragment,
): Promise<Page<Item>> {
  const rows = sql`from ${from} where ${allOf(sql, where)}`;
  const skipped = (page - 1) * page_size;
  // Without statistics, the planner assumes that a large offset is past the last row, and sorts all rows.
  const offset = skipped > FAR_OFFSET ? hiddenFromPlanner(sql, sql`${skipped}::bigint`) : sql`${skipped}`;
  const items = await readByIndexes(
    sql,
    sql<Item[]>`${select(sql`${rows} order by ${order} limit ${page_size} offset ${offset}`)}`,
  );
  if (items.length < page_size && (items.length > 0 || page === 1))
    return { items, total: skipped + items.length, page, page_size };
  const [{ total }] = await sql<[{ total: number }]>`select count(*) as total ${rows}`;
  return { items, total, page, page_size };
}

export function selectPage<Item extends object>(
  sql: Sql,
  paging: Paging,
  query: PageQuery,
): Promise<Page<Item>> {
  return readPage(sql, paging, query, (onPage) => sql`select ${query.columns} ${onPage}`);
}

export interface TableQuery extends Omit<PageQuery, 'from'> {
  table: string;
}

/** Like `selectPage`, for a large table. Only ids are sorted and skipped, and the columns are read afterwards. */
export function selectTablePage<Item extends object>(
  sql: Sql,
  paging: Paging,
  { table, columns, ...query }: TableQuery,
): Promise<Page<Item>> {
  return readPage(
    sql,
    paging,
    { ...query, from: sql`${sql(table)}` },
    (onPage) =>
      sql`select ${columns} from ${rowsWithIds(sql, table, table, sql`array(select id ${onPage})`)} order by place`,
  );
}
