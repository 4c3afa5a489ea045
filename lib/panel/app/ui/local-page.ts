import type { ListPage, ListQuery } from './list.tsx';

const PAGE_SIZE = 50;

/** Searches and pages a list that the server sends whole. */
export function localPage<Item>(
  all: Item[],
  query: ListQuery,
  textOf: (item: Item) => string,
): ListPage<Item> {
  const { q = '', page: asked } = query as Record<string, string | undefined>;
  const items = all.filter((item) => textOf(item).toLowerCase().includes(q.trim().toLowerCase()));
  const page = Number(asked) || 1;
  return {
    items: items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE),
    total: items.length,
    page,
    page_size: PAGE_SIZE,
  };
}
