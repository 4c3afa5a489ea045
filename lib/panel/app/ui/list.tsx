import { ChevronLeft, ChevronRight } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useLoad } from '../data/load.ts';
import { setQuery, useLocation } from '../navigation/location.ts';
import { Button } from './button.tsx';
import { Empty, Loaded } from './feedback.tsx';
import { type Filter, FilterControl } from './filters.tsx';
import { formatCount } from './format.ts';
import { Table, type TableProps } from './table.tsx';

export interface ListPage<Item> {
  items: Item[];
  total: number;
  page: number;
  page_size: number;
}

/** The URL's page, order and filters. The server checks them, so they fit any list's query. */
export type ListQuery = Record<never, never>;

interface ListingProps<Item> {
  load(query: ListQuery): Promise<ListPage<Item>>;
  /** Whatever else `load` depends on. */
  inputs?: unknown[];
  pollMs?(page: ListPage<Item>): number | false;
  /** Told which items are on screen, and how many match once that is known. */
  onItems?(items: Item[], total?: number): void;
  filters?: Filter[];
  /** Shown at the end of the filters' row. */
  actions?: ComponentChildren;
  /** Shown when there is nothing, and no filter is set. */
  empty: ComponentChildren;
}

interface PageButtonsProps {
  /** From 1. */
  page: number;
  pages: number;
  onPage(page: number): void;
  /** Ends each button's label. */
  noun?: string;
}

export function PageButtons({ page, pages, onPage, noun = 'page' }: PageButtonsProps): JSX.Element {
  return (
    <>
      <Button
        icon={ChevronLeft}
        label={`Previous ${noun}`}
        disabled={page === 1}
        onClick={() => onPage(page - 1)}
      />
      <Button
        icon={ChevronRight}
        label={`Next ${noun}`}
        disabled={page >= pages}
        onClick={() => onPage(page + 1)}
      />
    </>
  );
}

export function Pager({ total, page, page_size }: Omit<ListPage<never>, 'items'>): JSX.Element {
  const last = Math.min(total, page * page_size);
  return (
    <div class="row pager">
      <span class="muted grow">
        {formatCount((page - 1) * page_size + 1)}–{formatCount(last)} of {formatCount(total)}
      </span>
      {total > page_size && (
        <PageButtons
          page={page}
          pages={Math.ceil(total / page_size)}
          onPage={(next) => setQuery({ page: next })}
        />
      )}
    </div>
  );
}

/** Items that the server filters, sorts and pages, with all three kept in the URL. A view can have only one. */
export function Listing<Item>({
  load,
  inputs = [],
  pollMs,
  onItems,
  filters = [],
  actions,
  empty,
  children,
}: ListingProps<Item> & { children(items: Item[], total: number): ComponentChildren }): JSX.Element {
  const { query } = useLocation();
  const names = ['page', 'sort', ...filters.map(({ name }) => name)];
  const given = Object.fromEntries(names.filter((name) => query[name]).map((name) => [name, query[name]]));
  const page = useLoad(() => load(given), [given, ...inputs], { pollMs });
  const earlier = useRef(page.data);
  useLayoutEffect(() => {
    const { data } = page;
    onItems?.(data?.items ?? [], data?.total);
    // The last page of a queue empties as it is worked through.
    const wasEmptied = data?.items.length === 0 && data.page === earlier.current?.page;
    if (wasEmptied && data.page > 1) setQuery({ page: Math.ceil(data.total / data.page_size) || undefined });
    earlier.current = data;
  }, [page.data]);
  const clearFilters = (): void => setQuery(Object.fromEntries(names.map((name) => [name, undefined])));
  const nothing = names.some((name) => name !== 'sort' && query[name]) ? (
    <Empty title="Nothing matches" action={<Button onClick={clearFilters}>Show everything</Button>} />
  ) : (
    empty
  );

  return (
    <div class="stack">
      {(filters.length > 0 || actions) && (
        <div class="row toolbar">
          {filters.map((filter) => (
            <FilterControl key={filter.name} {...filter} />
          ))}
          {actions && <div class="row push">{actions}</div>}
        </div>
      )}
      <Loaded load={page}>
        {({ items, ...position }) =>
          items.length === 0 ? (
            nothing
          ) : (
            <>
              {children(items, position.total)}
              <Pager {...position} />
            </>
          )
        }
      </Loaded>
    </div>
  );
}

/** A listing as a table. */
export function List<Item>({
  label,
  columns,
  keyOf,
  ...listing
}: ListingProps<Item> & Omit<TableProps<Item>, 'items'>): JSX.Element {
  return (
    <Listing {...listing}>
      {(items) => <Table label={label} columns={columns} keyOf={keyOf} items={items} />}
    </Listing>
  );
}
