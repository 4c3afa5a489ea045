import type { JSX } from 'preact';
import type { Selection } from './selection.ts';

interface SelectBoxProps<Item> {
  label: string;
  items: Item[];
  selection: Selection<Item>;
}

export function SelectBox<Item>({ label, items, selection }: SelectBoxProps<Item>): JSX.Element {
  const all = items.length > 0 && items.every(selection.has);
  return (
    <input
      type="checkbox"
      aria-label={label}
      checked={all}
      indeterminate={!all && items.some(selection.has)}
      onChange={() => selection.set(items, !all)}
    />
  );
}
