/** One page of one of the server's lists. */
export type PageSource<Row> = (query: {
  page: number;
  page_size: number;
}) => Promise<{ items: Row[]; total: number }>;

/** Reads several lists as if they were one: `size` rows from `start`, and how long each list is. */
export async function windowOf<Row>(
  sources: PageSource<Row>[],
  start: number,
  size: number,
): Promise<{ rows: Row[]; totals: number[]; total: number }> {
  const rows: Row[] = [];
  const totals: number[] = [];
  let total = 0;
  for (const source of sources) {
    const skipped = Math.max(0, start - total);
    const page = Math.floor(skipped / size) + 1;
    const reply = await source({ page, page_size: rows.length < size ? size : 1 });
    rows.push(...reply.items.slice(skipped % size));
    if (rows.length < size && page * size < reply.total)
      rows.push(...(await source({ page: page + 1, page_size: size })).items);
    totals.push(reply.total);
    total += reply.total;
  }
  return { rows: rows.slice(0, size), totals, total };
}
