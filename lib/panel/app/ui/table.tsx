import { ArrowDown, ArrowUp } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { setQuery, useLocation } from '../navigation/location.ts';

export interface Column<Item> {
  title: string;
  /** Shown in place of the title. */
  heading?: ComponentChildren;
  cell(item: Item): ComponentChildren;
  /** The API's `sort` key. */
  sort?: string;
  /** `main` takes the spare width, `minor` is hidden on a phone, `actions` has no visible title. */
  kind?: 'main' | 'minor' | 'number' | 'actions';
}

/** Leave one out with `condition && {...}`. */
type Columns<Item> = (Column<Item> | false | undefined)[];

export interface TableProps<Item> {
  label: string;
  items: Item[];
  columns: Columns<Item>;
  /** The default is the item's `id`. */
  keyOf?(item: Item): string | number;
}

function Heading({ title, heading, sort, kind }: Omit<Column<never>, 'cell'>): JSX.Element {
  const current = useLocation().query.sort;
  const order = sort && { [sort]: 'ascending' as const, [`-${sort}`]: 'descending' as const }[current ?? ''];
  const Arrow = order === 'ascending' ? ArrowUp : ArrowDown;
  return (
    <th scope="col" class={kind} aria-sort={order || undefined}>
      {sort ? (
        <button type="button" onClick={() => setQuery({ sort: current === sort ? `-${sort}` : sort })}>
          {title} {order && <Arrow size={12} />}
        </button>
      ) : (
        <span class={kind === 'actions' ? 'unseen' : undefined}>{heading ?? title}</span>
      )}
    </th>
  );
}

/** A click anywhere in a row follows its link of the class `row-link`. */
function followRowLink(event: MouseEvent): void {
  const target = event.target as Element;
  if (target.closest('a, button, input, select, label, summary, dialog') || String(getSelection())) return;
  target.closest('tr')?.querySelector<HTMLElement>('.row-link')?.click();
}

export function Table<Item>({ label, items, columns, keyOf }: TableProps<Item>): JSX.Element {
  const shown = columns.filter((column) => typeof column === 'object');
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div class="table" tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {shown.map(({ title, heading, sort, kind }) => (
              <Heading key={title} title={title} heading={heading} sort={sort} kind={kind} />
            ))}
          </tr>
        </thead>
        <tbody>
          {items.map((item, index) => (
            <tr key={keyOf?.(item) ?? (item as { id?: number }).id ?? index} onClick={followRowLink}>
              {shown.map(({ title, kind, cell }) => (
                <td key={title} class={kind}>
                  {cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
